! Electromagnetic waves in a square cavity, built without optimization.
! property: unoptimized
! routine: update_fields
! build: gfortran -g $SOURCE -o app
! run: ./app
! cured-build: gfortran -O3 -march=native -g $SOURCE -o app
program maxwell_cavity
  implicit none
  integer, parameter :: n = 160, steps = 6000
  real(8), allocatable :: ez(:, :), hx(:, :), hy(:, :)
  integer :: step

  allocate (ez(n, n), hx(n, n), hy(n, n))
  ez = 0d0
  hx = 0d0
  hy = 0d0
  do step = 1, steps
    ez(n/4, n/2) = ez(n/4, n/2) + sin(0.1d0*step)
    call update_fields(ez, hx, hy)
  end do
  print *, 'energy', sum(ez**2 + hx**2 + hy**2)
contains
  subroutine update_fields(e, bx, by)
    real(8), intent(inout) :: e(n, n), bx(n, n), by(n, n)
    integer :: i, j
    do j = 1, n - 1
      do i = 1, n - 1
        bx(i, j) = bx(i, j) - 0.5d0*(e(i, j + 1) - e(i, j))
        by(i, j) = by(i, j) + 0.5d0*(e(i + 1, j) - e(i, j))
      end do
    end do
    do j = 2, n - 1
      do i = 2, n - 1
        e(i, j) = e(i, j) + 0.5d0*(by(i, j) - by(i - 1, j) - bx(i, j) + bx(i, j - 1))
      end do
    end do
  end subroutine
end program
