! Gray-Scott patterns on two ranks, with equal strips and one halo message a step.
! property: none
! build: mpif90 -O3 -march=native -g $SOURCE -o app
! run: mpirun -np 2 ./app
program gray_scott
  use mpi
  implicit none
  integer, parameter :: nx = 256, ny = 256, steps = 5000
  real(8), allocatable :: a(:, :, :), b(:, :, :)
  integer :: rank, ierr, step

  call mpi_init(ierr)
  call mpi_comm_rank(mpi_comm_world, rank, ierr)
  allocate (a(nx, 2, 0:ny + 1), b(nx, 2, 0:ny + 1))
  call random_init(.true., .true.)
  call random_number(a)
  a(:, 1, :) = 0.5d0 + 0.1d0*a(:, 1, :)
  a(:, 2, :) = 0.2d0 + 0.1d0*a(:, 2, :)
  b = a
  do step = 1, steps
    call advance(a, b)
    call advance(b, a)
  end do
  print *, rank, sum(a(:, 2, 1:ny))/(nx*ny)
  call mpi_finalize(ierr)
contains
  subroutine advance(c, next)
    real(8), intent(inout) :: c(nx, 2, 0:ny + 1), next(nx, 2, 0:ny + 1)
    real(8) :: u, v, around_u, around_v
    integer :: i, j, edge, ghost
    edge = merge(ny, 1, rank == 0)
    ghost = merge(ny + 1, 0, rank == 0)
    call mpi_sendrecv(c(1, 1, edge), 2*nx, mpi_real8, 1 - rank, 0, c(1, 1, ghost), 2*nx, &
                      mpi_real8, 1 - rank, 0, mpi_comm_world, mpi_status_ignore, ierr)
    do j = 1, ny
      do i = 2, nx - 1
        u = c(i, 1, j)
        v = c(i, 2, j)
        around_u = c(i - 1, 1, j) + c(i + 1, 1, j) + c(i, 1, j - 1) + c(i, 1, j + 1)
        around_v = c(i - 1, 2, j) + c(i + 1, 2, j) + c(i, 2, j - 1) + c(i, 2, j + 1)
        next(i, 1, j) = u + 0.16d0*(around_u - 4*u) - u*v*v + 0.035d0*(1 - u)
        next(i, 2, j) = v + 0.08d0*(around_v - 4*v) + u*v*v - 0.095d0*v
      end do
    end do
  end subroutine
end program
