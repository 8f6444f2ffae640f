! Activation and decay of isotopes, with the same exponentials worked out on every step.
! property: math_library
! routine: irradiate
! build: gfortran -cpp -O3 -march=native -g $SOURCE -o app
! run: ./app
! cured-build: gfortran -cpp -O3 -march=native -g -DCURED $SOURCE -o app
module activation
  implicit none
  integer, parameter :: isotopes = 800
  real(8) :: lambda(isotopes), yield(isotopes), survival(isotopes)
contains
  subroutine irradiate(amount, flux, dt)
    real(8), intent(inout) :: amount(isotopes)
    real(8), intent(in) :: flux, dt
    integer :: i
    do i = 1, isotopes
#ifdef CURED
      amount(i) = (amount(i) + dt*flux*yield(i))*survival(i)
#else
      amount(i) = (amount(i) + dt*flux*yield(i))*exp(-lambda(i)*dt)
#endif
    end do
  end subroutine
end module

program decay_network
  use activation
  implicit none
  integer, parameter :: zones = 50, steps = 40000
  real(8), parameter :: dt = 0.1d0
  real(8), allocatable :: amount(:, :)
  integer :: i, zone, step

  allocate (amount(isotopes, zones))
  amount = 0d0
  lambda = [(1d0/i, i=1, isotopes)]
  yield = [(1d-3*(1 + mod(i, 7)), i=1, isotopes)]
#ifdef CURED
  survival = exp(-lambda*dt)
#endif
  do step = 1, steps
    do zone = 1, zones
      call irradiate(amount(:, zone), merge(1d0, 0.1d0, mod(step, 100) < 30)*zone, dt)
    end do
  end do
  print *, 'activity', sum(matmul(lambda, amount))
end program
