! A threaded cloud model whose condensation step was left serial.
! property: omp_serial
! routine: condense
! build: gfortran -cpp -O3 -march=native -g -fopenmp $SOURCE -o app
! run: env OMP_NUM_THREADS=2 ./app
! cured-build: gfortran -cpp -O3 -march=native -g -fopenmp -DCURED $SOURCE -o app
program cloud_physics
  implicit none
  integer, parameter :: nx = 256, ny = 256, steps = 80
  real(8), allocatable :: vapour(:, :), moved(:, :), water(:, :)
  integer :: step

  allocate (vapour(nx, ny), moved(nx, ny), water(nx, ny))
  call random_init(.true., .true.)
  call random_number(vapour)
  moved = vapour
  water = 0.1d0
  do step = 1, steps
    call transport(vapour, moved)
    call transport(moved, vapour)
    call condense(vapour, water)
  end do
  print *, sum(water)/size(water)
contains
  subroutine transport(a, b)
    real(8), intent(in) :: a(nx, ny)
    real(8), intent(inout) :: b(nx, ny)
    integer :: i, j
    !$omp parallel do
    do j = 2, ny - 1
      do i = 2, nx - 1
        b(i, j) = 0.5d0*a(i, j) + 0.2d0*a(i - 1, j) &
                  + 0.1d0*(a(i + 1, j) + a(i, j - 1) + a(i, j + 1))
      end do
    end do
  end subroutine

  subroutine condense(q, w)
    real(8), intent(inout) :: q(nx, ny), w(nx, ny)
    integer :: j
#ifdef CURED
    !$omp parallel do
#endif
    do j = 1, ny
      call adjust_row(q(:, j), w(:, j))
    end do
  end subroutine

  subroutine adjust_row(q, w)
    real(8), intent(inout) :: q(nx), w(nx)
    real(8) :: rate
    integer :: i, sub
    do sub = 1, 2100
      do i = 1, nx
        rate = 1d-4*(q(i) - 0.4d0)*w(i)
        q(i) = q(i) - rate
        w(i) = w(i) + rate
      end do
    end do
  end subroutine
end program
