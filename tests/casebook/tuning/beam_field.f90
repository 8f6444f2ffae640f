! A particle beam whose focusing field rank 0 solves from scratch before each broadcast.
! property: wait_at_collective
! routine: solve_field
! build: mpif90 -cpp -O3 -march=native -g $SOURCE -o app
! run: mpirun -np 2 ./app
! cured-build: mpif90 -cpp -O3 -march=native -g -DCURED $SOURCE -o app
program beam_field
  use mpi
  implicit none
  integer, parameter :: n = 128, particles = 20000, turns = 300
  real(8) :: x(particles), v(particles), focus
  integer :: rank, ierr, turn

  call mpi_init(ierr)
  call mpi_comm_rank(mpi_comm_world, rank, ierr)
  call random_init(.true., .true.)
  call random_number(x)
  v = 0d0
  do turn = 1, turns
#ifdef CURED
    ! The electrodes do not move, so one solution serves every turn.
    if (rank == 0 .and. turn == 1) call solve_field(focus)
#else
    if (rank == 0) call solve_field(focus)
#endif
    call mpi_bcast(focus, 1, mpi_real8, 0, mpi_comm_world, ierr)
    call push(focus)
  end do
  print *, rank, sqrt(sum(x**2)/particles)
  call mpi_finalize(ierr)
contains
  subroutine solve_field(strength)
    real(8), intent(out) :: strength
    real(8), save :: phi(n, n, 0:1)
    integer :: sweep
    phi = 0.5d0
    phi(:, 1, :) = 1d0
    do sweep = 1, 300
      call jacobi(phi(:, :, 0), phi(:, :, 1))
      call jacobi(phi(:, :, 1), phi(:, :, 0))
    end do
    strength = phi(n/2, 10, 0)
  end subroutine

  subroutine jacobi(a, b)
    real(8), intent(in) :: a(n, n)
    real(8), intent(inout) :: b(n, n)
    b(2:n - 1, 2:n - 1) = 0.25d0*(a(:n - 2, 2:n - 1) + a(3:, 2:n - 1) &
                                  + a(2:n - 1, :n - 2) + a(2:n - 1, 3:))
  end subroutine

  subroutine push(strength)
    real(8), intent(in) :: strength
    integer :: slice, p
    do slice = 1, 400
      do p = 1, particles
        v(p) = v(p) - 0.01d0*x(p)*(strength + 0.1d0*x(p)**2)
        x(p) = x(p) + 0.01d0*v(p)
      end do
    end do
  end subroutine
end program
