! Jacobi sweeps on a sparse banded system, built with the run-time checks left on.
! property: runtime_checks
! routine: sweep
! build: gfortran -O3 -march=native -g -fcheck=all $SOURCE -o app
! run: ./app
! cured-build: gfortran -O3 -march=native -g $SOURCE -o app
module banded
  implicit none
  ! The diagonal is scaled to one; only the other nonzero bands are stored.
  type matrix
    integer, allocatable :: offset(:)
    real(8), allocatable :: band(:, :)
  end type
contains
  subroutine sweep(a, rhs, x, next)
    type(matrix), intent(in) :: a
    real(8), allocatable, intent(in) :: rhs(:), x(:)
    real(8), allocatable, intent(inout) :: next(:)
    integer :: i, d
    do i = 1, size(rhs)
      next(i) = rhs(i)
    end do
    do d = 1, size(a%offset), 2
      do i = 1, size(rhs)
        next(i) = next(i) - a%band(i, d)*x(i + a%offset(d)) &
                  - a%band(i, d + 1)*x(i + a%offset(d + 1))
      end do
    end do
  end subroutine
end module

program sparse_jacobi
  use banded
  implicit none
  integer, parameter :: side = 64, n = side*side, sweeps = 42000
  type(matrix) :: a
  real(8), allocatable :: rhs(:), x(:), y(:)
  integer :: s

  allocate (a%offset(4), a%band(n, 4), rhs(n), x(1 - side:n + side), y(1 - side:n + side))
  a%offset = [-1, 1, -side, side]
  a%band = -0.25d0
  a%band(1::side, 1) = 0d0
  a%band(side::side, 2) = 0d0
  x = 0d0
  y = 0d0
  rhs = 1d-3
  do s = 1, sweeps
    rhs(n/2 + side/2) = 1d-5*s
    call sweep(a, rhs, x, y)
    call sweep(a, rhs, y, x)
  end do
  print *, maxval(x)
end program
