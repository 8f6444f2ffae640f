! Limestone burning along a kiln, whose rate law is worked out anew at a fixed temperature.
! property: math_library
! routine: calcine
! build: gfortran -cpp -O3 -march=native -g $SOURCE -o app
! run: ./app
! cured-build: gfortran -cpp -O3 -march=native -g -DCURED $SOURCE -o app
program kiln_reaction
  implicit none
  integer, parameter :: n = 1000, firings = 56, steps = 6000
  real(8), parameter :: dt = 0.01d0, factor = 2d5, order = 0.7d0, activation = 2.1d4
  real(8) :: temperature(n), stone(0:n), moved(n), lime
  integer :: firing, i

  lime = 0
  do firing = 1, firings
    do i = 1, n
      temperature(i) = 850 + (200d0 + firing)*4*i*(n - i)/n**2
    end do
    stone = 1
    call calcine(temperature, stone)
    lime = lime + 1 - stone(n)
  end do
  print *, 'mean yield of lime', lime/firings
contains
  subroutine calcine(t, s)
    real(8), intent(in) :: t(n)
    real(8), intent(inout) :: s(0:n)
    real(8) :: rate(n)
    integer :: step
#ifdef CURED
    rate = factor*t**order*exp(-activation/t)
#endif
    do step = 1, steps
#ifndef CURED
      rate = factor*t**order*exp(-activation/t)
#endif
      s(1:n) = s(1:n)*(1 - dt*rate)
      call convey(s)
    end do
  end subroutine

  subroutine convey(s)
    real(8), intent(inout) :: s(0:n)
    moved = 0.4d0*(s(0:n - 1) - s(1:n))
    s(1:n) = s(1:n) + moved
  end subroutine
end program
