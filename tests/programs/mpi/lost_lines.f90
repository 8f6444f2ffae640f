! Calls that gfortran gives no line of their own. Each is marked with how often it runs.
subroutine talk(mode, comm, n, requests, statuses, x)
  use mpi
  implicit none
  integer :: mode, comm, n, requests(2), statuses(MPI_STATUS_SIZE, 2), ierror, i
  real(8) :: x(9)
  call MPI_Barrier(comm, ierror) ! runs 6
  if (mode == 1) then
    call MPI_Barrier(comm, ierror) ! runs 1
  else if (mode == 2) then
    x(1) = 2
    CALL MPI_BARRIER (comm, ierror) ! runs 2
    x(2) = 3
  else
    do i = 1, n
      call MPI_Barrier(comm, ierror) ! runs 9
      if (x(i + 5) > 0) then
        call MPI_Barrier(comm, ierror) ! runs 3
        x(i) = 4
      end if
      ! call MPI_Barrier(comm, ierror)
      call MPI_Waitall(0, requests, & ! runs 9
                       statuses, ierror)
      x(i + 1) = 1
    end do
  end if
  if (mode > 1) call MPI_Barrier(comm, ierror) ! runs 5
  select case (mode)
  case (1)
    call MPI_Barrier(comm, ierror) ! runs 1
    x(4) = 1
  case (3)
    call MPI_Barrier(comm, ierror) ! runs 3
    x(5) = 1
    x(1) = 2
  end select
  call MPI_Barrier(comm, ierror) ! runs 6
  x(3) = 1
end

program lost_lines
  use mpi
  implicit none
  integer :: ierror, mode, i, requests(2), statuses(MPI_STATUS_SIZE, 2)
  real(8) :: x(9) = [0, 0, 0, 0, 0, 1, 0, 0, 0]
  call MPI_Init(ierror) ! runs 1
  do mode = 1, 3
    do i = 1, mode
      call talk(mode, MPI_COMM_WORLD, 2 + command_argument_count(), requests, statuses, x)
    end do
  end do
  call MPI_Finalize(ierror) ! runs 1
  print *, x(3)
end
