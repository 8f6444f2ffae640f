! Microwaves in a metal cavity by the Yee scheme, with bounds checks left on.
! property: runtime_checks
! routine: yee_step
! build: gfortran -O3 -march=native -g -fcheck=bounds $SOURCE -o app
! run: ./app
! cured-build: gfortran -O3 -march=native -g $SOURCE -o app
module maxwell
  implicit none
  real(8), parameter :: courant = 0.5d0
  real(8), allocatable :: ez(:, :), hx(:, :), hy(:, :)
contains
  subroutine yee_step(nx, ny)
    integer, intent(in) :: nx, ny
    integer :: i, j
    do j = 1, ny - 1
      do i = 1, nx - 1
        hx(i, j) = hx(i, j) - courant*(ez(i, j + 1) - ez(i, j))
        hy(i, j) = hy(i, j) + courant*(ez(i + 1, j) - ez(i, j))
      end do
    end do
    do j = 2, ny - 1
      do i = 2, nx - 1
        ez(i, j) = ez(i, j) + courant*(hy(i, j) - hy(i - 1, j) - hx(i, j) + hx(i, j - 1))
      end do
    end do
  end subroutine
end module

program microwave_cavity
  use maxwell
  implicit none
  integer, parameter :: nx = 200, ny = 100, steps = 22000
  real(8) :: peak
  integer :: step, i, j

  allocate (ez(nx, ny), hx(nx, ny), hy(nx, ny), source=0d0)
  do j = 2, ny - 1
    do i = 2, nx - 1
      ez(i, j) = 1/(1 + 0.02d0*((i - 60)**2 + (j - 40)**2))
    end do
  end do
  peak = 0
  do step = 1, steps
    call yee_step(nx, ny)
    peak = max(peak, abs(ez(150, 70)))
  end do
  print *, 'peak field at the probe', peak
end program
