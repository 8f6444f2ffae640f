! Sixteen chemical species diffuse and react in a square whose walls absorb them:
!   du/dt = laplacian(u) + rates u
! where u is each one's departure from its background. The result is checked against the
! solution in closed form.
!
! Usage: mpirun -np RANKS reactor [STEPS]
program reactor
   use, intrinsic :: iso_fortran_env, only: error_unit
   use chemistry
   use detector
   use exact
   use halo
   use mesh
   use mpi_f08
   use sparse
   implicit none

   integer, parameter :: species = 16, default_steps = 400, steps_a_reading = 20
   real(dp), parameter :: weight = 0.2_dp, time_step = weight*spacing**2, tolerance = 1e-3_dp
   real(dp), allocatable :: u(:, :), work(:, :)
   real(dp) :: rates(species, species), change(species, species), wave, results(2)
   type(slab) :: part
   type(matrix) :: diffusion
   integer :: rank, steps, step, row

   call MPI_Init()
   call MPI_Comm_rank(MPI_COMM_WORLD, rank)
   steps = requested_steps()
   part = my_slab()
   diffusion = diffusion_matrix(part, weight)
   rates = reaction_rates(species)
   change = rates*time_step
   allocate (u(species, 1 - side:part%cells + side), work(species, part%cells), source=0.0_dp)
   call solution(part, rates, 0.0_dp, u(:, 1:part%cells))

   wave = 0
   row = detector_row - part%first_row + 1
   do step = 1, steps
      call advance()
   end do

   call solution(part, rates, steps*time_step, work)
   results = [maxval(abs(u(:, 1:part%cells) - work)), wave]
   call MPI_Allreduce(MPI_IN_PLACE, results, size(results), MPI_REAL8, MPI_MAX, MPI_COMM_WORLD)
   call MPI_Finalize()
   call report(error=results(1), detected=results(2))

contains

   subroutine advance()
      call exchange(part, species, u)
      call apply(diffusion, species, part%cells, u, work)
      call react(species, part%cells, change, work, u(:, 1:part%cells))
      if (mod(step - 1, steps_a_reading) == 0 .and. row >= 1 .and. row <= part%rows) &
         wave = strongest_wave(species, u(:, cell(1, row):cell(side, row)))
   end subroutine

   integer function requested_steps() result(count)
      character(32) :: argument
      integer :: status

      count = default_steps
      if (command_argument_count() == 0) return
      call get_command_argument(1, argument)
      read (argument, '(i32)', iostat=status) count
      if (status == 0 .and. count > 0 .and. command_argument_count() == 1) return
      if (rank == 0) write (error_unit, '(a)') 'usage: reactor [STEPS], with STEPS above 0'
      call MPI_Finalize()
      stop 2
   end function

   subroutine report(error, detected)
      real(dp), intent(in) :: error, detected
      logical :: correct

      correct = error < tolerance .and. nint(detected) == half_waves
      if (rank == 0) print '(a, i0, a, es8.2, a, i0, 2a)', 'reactor: ', steps, &
         ' steps, largest error ', error, ', ', nint(detected), ' half waves: ', &
         trim(merge('correct', 'WRONG  ', correct))
      if (.not. correct) stop 1
   end subroutine

end program
