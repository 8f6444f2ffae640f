! A membrane split over two ranks that swap their edge one value at a time.
! property: small_messages
! routine: swap_edge
! build: mpif90 -cpp -O3 -march=native -g $SOURCE -o app
! run: mpirun -np 2 ./app
! cured-build: mpif90 -cpp -O3 -march=native -g -DCURED $SOURCE -o app
program wave_edges
  use mpi
  implicit none
  integer, parameter :: nx = 200, ny = 240, steps = 7000
  real(8), allocatable :: u(:, :), v(:, :)
  integer :: rank, ierr, step

  call mpi_init(ierr)
  call mpi_comm_rank(mpi_comm_world, rank, ierr)
  allocate (u(nx, 0:ny + 1), v(nx, 0:ny + 1))
  u = 1d0
  u(nx/2, ny/2) = 2d0 + rank
  v = u
  do step = 1, steps
    call swap_edge(u)
    call leapfrog(u, v)
    call swap_edge(v)
    call leapfrog(v, u)
  end do
  print *, rank, maxval(u)
  call mpi_finalize(ierr)
contains
  subroutine swap_edge(a)
    real(8), intent(inout) :: a(nx, 0:ny + 1)
    integer :: i, edge, ghost
#ifdef CURED
    integer, parameter :: piece = nx
#else
    integer, parameter :: piece = 1
#endif
    edge = merge(ny, 1, rank == 0)
    ghost = merge(ny + 1, 0, rank == 0)
    do i = 1, nx, piece
      call mpi_sendrecv(a(i, edge), piece, mpi_real8, 1 - rank, 0, a(i, ghost), piece, mpi_real8, &
                        1 - rank, 0, mpi_comm_world, mpi_status_ignore, ierr)
    end do
  end subroutine

  subroutine leapfrog(now, old)
    real(8), intent(in) :: now(nx, 0:ny + 1)
    real(8), intent(inout) :: old(nx, 0:ny + 1)
    integer :: i, j
    do j = 1, ny
      do i = 2, nx - 1
        old(i, j) = now(i, j) - old(i, j) &
                    + 0.25d0*(now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1))
      end do
    end do
  end subroutine
end program
