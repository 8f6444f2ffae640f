! Cloud droplets that grow by condensation, built for no particular CPU.
! property: narrow_vectors
! routine: condense
! build: gfortran -O3 -g $SOURCE -o app
! run: ./app
! cured-build: gfortran -O3 -march=native -g $SOURCE -o app
module microphysics
  implicit none
  real, parameter :: dt = 1e-3
contains
  ! Heun's method for the surface of each droplet.
  subroutine condense(area, solute, excess, n)
    integer, intent(in) :: n
    real, intent(inout) :: area(n)
    real, intent(in) :: solute(n), excess
    real :: first, second
    integer :: i
    do i = 1, n
      first = growth(area(i), solute(i), excess)
      second = growth(area(i) + dt*first, solute(i), excess)
      area(i) = area(i) + 0.5*dt*(first + second)
    end do
  end subroutine

  ! Fits to the ventilation factor and to the equilibrium over the droplet.
  pure real function growth(a, solute, excess)
    real, intent(in) :: a, solute, excess
    real :: ventilation, equilibrium
    ventilation = 1 + a*(0.108 + a*(-0.012 + a*0.0007))
    equilibrium = a*(0.31 + a*(-0.05 + a*0.008)) - solute
    growth = ventilation*(excess - equilibrium)
  end function
end module

program droplet_growth
  use microphysics
  implicit none
  integer, parameter :: n = 2048, parcels = 45, steps = 10000
  real :: area(n), solute(n), mean
  integer :: parcel, step, i

  solute = [(0.05 + 0.2*i/n, i=1, n)]
  mean = 0
  do parcel = 1, parcels
    area = 0.1
    do step = 1, steps
      call condense(area, solute, (0.2 + 0.3*parcel/parcels)*step/steps, n)
    end do
    mean = mean + sum(area)/(n*parcels)
  end do
  print *, 'mean surface of a droplet', mean
end program
