c     The same in fixed form.
      program lost
      use mpi
      integer comm, ierror
      call mpi_init(ierror) ! runs 1
      comm = mpi_comm_world
      do 10 i = 1, 3 + command_argument_count()
c        call mpi_barrier(comm, ierror)
         call mpi_barrier(comm, ! runs 4
     &                    ierror)
         total = total + i
   10 continue
      call mpi_barrier(comm, ierror) ! runs 1
      call mpi_finalize(ierror) ! runs 1
      print *, total
      end
