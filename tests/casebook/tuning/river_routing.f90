! Flow along a short river reach, with a parallel region opened for each tiny loop.
! property: omp_fine_grain
! routine: route
! build: gfortran -cpp -O3 -march=native -g -fopenmp $SOURCE -o app
! run: env OMP_NUM_THREADS=2 ./app
! cured-build: gfortran -cpp -O3 -march=native -g -fopenmp -DCURED $SOURCE -o app
program river_routing
  implicit none
  integer, parameter :: cells = 200, reaches = 16, steps = 60000
  real(8) :: outflow(reaches)
  integer :: r

#ifdef CURED
  !$omp parallel do
#endif
  do r = 1, reaches
    outflow(r) = route(0.1d0*r)
  end do
  print *, sum(outflow)
contains
  real(8) function route(inflow)
    real(8), intent(in) :: inflow
    real(8) :: depth(cells), flux(0:cells)
    integer :: step, i
    depth = 1d0
    flux(0) = inflow
    do step = 1, steps
#ifndef CURED
      !$omp parallel do
#endif
      do i = 1, cells
        flux(i) = 0.5d0*depth(i)*depth(i)
      end do
#ifndef CURED
      !$omp parallel do
#endif
      do i = 1, cells
        depth(i) = depth(i) + 0.01d0*(flux(i - 1) - flux(i))
      end do
    end do
    route = flux(cells)
  end function
end program
