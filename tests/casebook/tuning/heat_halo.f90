! Heat flow in two strips, where rank 0 rebuilds a fixed wall profile before sending its halo.
! property: late_sender
! routine: wall_profile
! build: mpif90 -cpp -O3 -march=native -g $SOURCE -o app
! run: mpirun -np 2 ./app
! cured-build: mpif90 -cpp -O3 -march=native -g -DCURED $SOURCE -o app
program heat_halo
  use mpi
  implicit none
  integer, parameter :: nx = 256, ny = 160, steps = 15000
  real(8), allocatable :: t(:, :), work(:, :)
  real(8) :: wall(nx)
  integer :: rank, ierr, step

  call mpi_init(ierr)
  call mpi_comm_rank(mpi_comm_world, rank, ierr)
  allocate (t(nx, 0:ny + 1), work(nx, 0:ny + 1), source=0d0)
  t = 280d0
  work = t
  do step = 1, steps
#ifdef CURED
    if (rank == 0 .and. step == 1) call wall_profile(wall)
#else
    if (rank == 0) call wall_profile(wall)
#endif
    call advance(t, work)
    call advance(work, t)
  end do
  print *, rank, sum(t(:, 1:ny))/(nx*ny)
  call mpi_finalize(ierr)
contains
  ! The heater's footprint, spread along the wall by conduction.
  subroutine wall_profile(w)
    real(8), intent(out) :: w(nx)
    real(8) :: old(nx)
    integer :: pass
    w = 280d0
    w(nx/4:nx/2) = 400d0
    do pass = 1, 400
      old(2:nx - 1) = 0.25d0*(w(1:nx - 2) + w(3:nx))
      w(2:nx - 1) = 0.5d0*w(2:nx - 1) + old(2:nx - 1)
    end do
  end subroutine

  subroutine advance(a, b)
    real(8), intent(inout) :: a(nx, 0:ny + 1), b(nx, 0:ny + 1)
    integer :: i, j, edge, ghost, request
    if (rank == 0) a(:, 0) = wall
    edge = merge(ny, 1, rank == 0)
    ghost = merge(ny + 1, 0, rank == 0)
    call mpi_isend(a(1, edge), nx, mpi_real8, 1 - rank, 0, mpi_comm_world, request, ierr)
    call mpi_recv(a(1, ghost), nx, mpi_real8, 1 - rank, 0, mpi_comm_world, mpi_status_ignore, ierr)
    call mpi_wait(request, mpi_status_ignore, ierr)
    do j = 1, ny
      do i = 2, nx - 1
        b(i, j) = 0.2d0*(a(i, j) + a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1))
      end do
    end do
  end subroutine
end program
