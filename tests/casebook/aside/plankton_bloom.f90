! Plankton in a row of water columns, where mixing is threaded but the food web is not.
! property: omp_serial
! routine: food_web
! build: gfortran -cpp -O3 -march=native -g -fopenmp $SOURCE -o app
! run: env OMP_NUM_THREADS=2 ./app
! cured-build: gfortran -cpp -O3 -march=native -g -fopenmp -DCURED $SOURCE -o app
program plankton_bloom
  implicit none
  integer, parameter :: nz = 256, columns = 160, days = 140, substeps = 960
  real(8), allocatable :: nutrient(:, :), algae(:, :), grazers(:, :)
  real(8) :: light(nz)
  integer :: day, k

  allocate (nutrient(nz, columns), algae(nz, columns), grazers(nz, columns))
  light = [(exp(-k/150d0), k=1, nz)]
  do k = 1, columns
    nutrient(:, k) = 1 + 0.002d0*k
  end do
  algae = 0.1d0
  grazers = 0.05d0
  do day = 1, days
    call food_web(nutrient, algae, grazers)
    call mix(nutrient)
  end do
  print *, 'mean algae', sum(algae)/size(algae)
contains
  subroutine food_web(n, p, z)
    real(8), intent(inout) :: n(nz, columns), p(nz, columns), z(nz, columns)
    real(8), parameter :: dt = 1d0/substeps
    real(8) :: uptake, grazing, death
    integer :: c, s, k
#ifdef CURED
    !$omp parallel do private(uptake, grazing, death)
#endif
    do c = 1, columns
      do s = 1, substeps
        do k = 1, nz
          uptake = light(k)*n(k, c)*p(k, c)
          grazing = 0.8d0*p(k, c)*z(k, c)
          death = 0.3d0*z(k, c)**2
          n(k, c) = n(k, c) + dt*(death - uptake)
          p(k, c) = p(k, c) + dt*(uptake - grazing)
          z(k, c) = z(k, c) + dt*(grazing - death)
        end do
      end do
    end do
  end subroutine

  subroutine mix(a)
    real(8), intent(inout) :: a(nz, columns)
    real(8) :: flux(0:nz)
    integer :: c, s
    !$omp parallel do private(flux)
    do c = 1, columns
      flux = 0
      do s = 1, substeps/2
        flux(1:nz - 1) = 0.1d0*(a(2:nz, c) - a(1:nz - 1, c))
        a(:, c) = a(:, c) + flux(1:nz) - flux(0:nz - 1)
      end do
    end do
  end subroutine
end program
