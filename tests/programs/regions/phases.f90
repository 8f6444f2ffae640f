! Names its phases through the module and through MPI_Pcontrol, with and without IPM's NUL.
program phases
   use sample_run
   implicit none
   include 'mpif.h'
   character(20) :: padded = 'padded'
   integer :: ierror, step

   call MPI_Init(ierror)
   call sample_run_begin(padded)
   call MPI_Barrier(MPI_COMM_WORLD, ierror)
   call sample_run_end('padded')
   do step = 1, 5
      if (step == 1) call MPI_Pcontrol(1, 'first'//char(0))
      if (step == 3) call MPI_Pcontrol(1, 'second')
      call MPI_Barrier(MPI_COMM_WORLD, ierror)
      if (step == 2) call MPI_Pcontrol(-1, 'first'//char(0))
      if (step == 5) call MPI_Pcontrol(-1, 'second')
   end do
   call MPI_Finalize(ierror)
end program
