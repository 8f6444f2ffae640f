! The same calls on two ranks through mpif.h (-DMPIF), use mpi (-DF90) and use mpi_f08 (-DF08),
! which leaves out ierror. Each line writes down what the profile should say of its call.
#ifdef F08
#define HANDLE(kind) type(kind)
#define IERROR
#define ONLY_IERROR
#else
#define HANDLE(kind) integer
#define IERROR , ierror
#define ONLY_IERROR ierror
#endif
#define AS(name, bytes) ; call expect(name, __LINE__, bytes)

program bindings
#if defined(F08)
   use mpi_f08
#elif defined(F90)
   use mpi
#endif
   implicit none
#ifdef MPIF
   include 'mpif.h'
#endif
#ifdef F08
   type(MPI_Status) :: status
#else
   integer :: status(MPI_STATUS_SIZE), ierror
#endif
   HANDLE(MPI_Comm) :: world
   HANDLE(MPI_Datatype) :: int
   HANDLE(MPI_Request) :: r(3)
   integer, volatile :: in(16), out(16)
   integer :: rank, peer, which, total
   logical :: flag

   call MPI_Init(ONLY_IERROR) AS('Init', 0)
   world = MPI_COMM_WORLD
   int = MPI_INTEGER
   call MPI_Comm_rank(world, rank IERROR)
   peer = 1 - rank
   out = rank + 1
   total = 0
   call messages()
   call no_requests()
   call collectives()
   call file_and_window()
   call MPI_Finalize(ONLY_IERROR) AS('Finalize', 0)
   if (rank == 0) print '(a, i0, a, i0)', 'index ', which, ', total ', total

contains

   subroutine messages()
      integer :: round

      do round = 1, 5
         call MPI_Irecv(in, 16, int, peer, 0, world, r(1) IERROR) AS('Irecv', 4*round)
         call MPI_Isend(out, round, int, peer, 0, world, r(2) IERROR) AS('Isend', 4*round)
         call MPI_Waitall(2, r, MPI_STATUSES_IGNORE IERROR) AS('Waitall', 0)
      end do
      call MPI_Irecv(in, 16, int, peer, 0, world, r(2) IERROR) AS('Irecv', 12)
      call MPI_Send(out, 3, int, peer, 0, world IERROR) AS('Send', 12)
      call MPI_Request_get_status(r(2), flag, MPI_STATUS_IGNORE IERROR) AS('Request_get_status', 0)
      call MPI_Waitany(2, r, which, MPI_STATUS_IGNORE IERROR) AS('Waitany', 0)

      call MPI_Send_init(out, 7, int, peer, 0, world, r(1) IERROR) AS('Send_init', 0)
      call MPI_Start(r(1) IERROR) AS('Start', 28)
      call MPI_Probe(peer, 0, world, status IERROR) AS('Probe', 0)
      call MPI_Iprobe(peer, 0, world, flag, status IERROR) AS('Iprobe', 0)
      call MPI_Recv(in, 16, int, peer, 0, world, MPI_STATUS_IGNORE IERROR) AS('Recv', 28)
      call MPI_Wait(r(1), status IERROR) AS('Wait', 0)
      call MPI_Test(r(1), flag, status IERROR) AS('Test', 0)
      call MPI_Testall(1, r, flag, MPI_STATUSES_IGNORE IERROR) AS('Testall', 0)
      call MPI_Request_free(r(1) IERROR) AS('Request_free', 0)
      total = total + sum(in(1:7))
   end subroutine

   ! Open MPI's bindings answer these without calling C.
   subroutine no_requests()
      integer :: done, indices(1)

      call MPI_Waitall(0, r, MPI_STATUSES_IGNORE IERROR) AS('Waitall', 0)
      call MPI_Waitany(0, r, done, status IERROR) AS('Waitany', 0)
      call MPI_Waitsome(0, r, done, indices, MPI_STATUSES_IGNORE IERROR) AS('Waitsome', 0)
      call MPI_Testall(0, r, flag, MPI_STATUSES_IGNORE IERROR) AS('Testall', 0)
      call MPI_Testany(0, r, done, flag, status IERROR) AS('Testany', 0)
      call MPI_Testsome(0, r, done, indices, MPI_STATUSES_IGNORE IERROR) AS('Testsome', 0)
      call MPI_Startall(0, r IERROR) AS('Startall', 0)
   end subroutine

   subroutine collectives()
      HANDLE(MPI_Comm) :: ring
      HANDLE(MPI_Datatype) :: ints(2)
      integer :: ones(2), starts(2)

      ints = int
      ones = 1
      starts = [0, 4]
      in = out
      call MPI_Allreduce(MPI_IN_PLACE, in, 4, int, MPI_SUM, world IERROR) AS('Allreduce', 16)
      call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 3, int, world IERROR) AS('Allgather', 12)
      total = total + sum(in(1:6))
      call MPI_Bcast(in, 5, int, 1, world IERROR) AS('Bcast', 20)
      call MPI_Alltoallw(out, ones, starts, ints, in, ones, starts, ints, world IERROR) AS('Alltoallw', 8)
      call MPI_Cart_create(world, 1, [2], [.true.], .false., ring IERROR) AS('Cart_create', 0)
      call MPI_Neighbor_alltoall(out, 2, int, in, 2, int, ring IERROR) AS('Neighbor_alltoall', 16)
      call MPI_Ibarrier(ring, r(1) IERROR) AS('Ibarrier', 0)
      call MPI_Wait(r(1), MPI_STATUS_IGNORE IERROR) AS('Wait', 0)
      call MPI_Comm_free(ring IERROR) AS('Comm_free', 0)
   end subroutine

   subroutine file_and_window()
      integer, parameter :: mode = MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE
      integer(MPI_ADDRESS_KIND), parameter :: start = 0, length = 64
      integer(MPI_OFFSET_KIND) :: at
      HANDLE(MPI_File) :: file
      HANDLE(MPI_Win) :: win

      at = 64*rank
      call MPI_File_open(world, 'data', mode, MPI_INFO_NULL, file IERROR) AS('File_open', 0)
      call MPI_File_write_at_all(file, at, out, 6, int, status IERROR) AS('File_write_at_all', 24)
      call MPI_File_read_at(file, at, in, 2, int, MPI_STATUS_IGNORE IERROR) AS('File_read_at', 8)
      call MPI_File_close(file IERROR) AS('File_close', 0)
      call MPI_Win_create(in, length, 4, MPI_INFO_NULL, world, win IERROR) AS('Win_create', 0)
      call MPI_Win_fence(0, win IERROR) AS('Win_fence', 0)
      call MPI_Get(out, 9, int, peer, start, 9, int, win IERROR) AS('Get', 36)
      call MPI_Win_fence(0, win IERROR) AS('Win_fence', 0)
      call MPI_Win_free(win IERROR) AS('Win_free', 0)
   end subroutine

   ! A file for each process, since Fortran cannot append to a shared one safely.
   subroutine expect(name, line, bytes)
      character(*), intent(in) :: name
      integer, intent(in) :: line, bytes
      intrinsic :: getpid
      character(32) :: path
      integer :: unit

      write (path, '(a, i0)') 'expected.', getpid()
      open (newunit=unit, file=path, position='append')
      write (unit, '(3a, i0, a, i0)') 'MPI_', name, ' bindings.F90 ', line, ' 1 ', bytes
      close (unit)
   end subroutine

end program
