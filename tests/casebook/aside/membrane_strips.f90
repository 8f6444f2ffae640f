! A drum skin in two strips, whose halo is exchanged one number at a time.
! property: small_messages
! routine: swap_edges
! build: mpif90 -cpp -O3 -march=native -g $SOURCE -o app
! run: mpirun -np 2 ./app
! cured-build: mpif90 -cpp -O3 -march=native -g -DCURED $SOURCE -o app
program membrane_strips
  use mpi
  implicit none
  integer, parameter :: nx = 96, ny = 500, depth = 32, rounds = 500
  real(8), allocatable :: u(:, :), v(:, :)
  integer :: rank, ierr, round, step, i, j

  call mpi_init(ierr)
  call mpi_comm_rank(mpi_comm_world, rank, ierr)
  allocate (u(nx, 1 - depth:ny + depth), v(nx, 1 - depth:ny + depth), source=0d0)
  do j = 1, ny
    do i = 2, nx - 1
      u(i, j) = 1/(1 + 1d-2*((i - 40)**2 + (j + rank*ny - 450)**2))
    end do
  end do
  v = u
  ! A deep halo lasts for several steps.
  do round = 1, rounds
    call swap_edges(u)
    call swap_edges(v)
    do step = 1, depth/2
      call leap(u, v)
      call leap(v, u)
    end do
  end do
  print *, rank, sum(u(:, 1:ny)**2)
  call mpi_finalize(ierr)
contains
  subroutine swap_edges(a)
    real(8), intent(inout) :: a(nx, 1 - depth:ny + depth)
    integer :: edge, ghost
#ifndef CURED
    integer :: i, j
#endif
    edge = merge(ny - depth + 1, 1, rank == 0)
    ghost = merge(ny + 1, 1 - depth, rank == 0)
#ifdef CURED
    call mpi_sendrecv(a(1, edge), nx*depth, mpi_real8, 1 - rank, 0, a(1, ghost), nx*depth, &
                      mpi_real8, 1 - rank, 0, mpi_comm_world, mpi_status_ignore, ierr)
#else
    do j = 0, depth - 1
      do i = 1, nx
        call mpi_sendrecv(a(i, edge + j), 1, mpi_real8, 1 - rank, 0, a(i, ghost + j), 1, &
                          mpi_real8, 1 - rank, 0, mpi_comm_world, mpi_status_ignore, ierr)
      end do
    end do
#endif
  end subroutine

  ! Overwrites the last displacement with the next.
  subroutine leap(now, other)
    real(8), intent(in) :: now(nx, 1 - depth:ny + depth)
    real(8), intent(inout) :: other(nx, 1 - depth:ny + depth)
    integer :: i, j
    do j = merge(1, 2 - depth, rank == 0), merge(ny + depth - 1, ny, rank == 0)
      do i = 2, nx - 1
        other(i, j) = now(i, j) - other(i, j) &
                      + 0.25d0*(now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1))
      end do
    end do
  end subroutine
end program
