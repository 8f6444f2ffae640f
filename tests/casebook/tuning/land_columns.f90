! Soil heat on a globe cut at the equator, which leaves most of the land to one rank.
! property: load_imbalance
! routine: conduct
! build: mpif90 -cpp -O3 -march=native -g $SOURCE -o app
! run: mpirun -np 2 ./app
! cured-build: mpif90 -cpp -O3 -march=native -g -DCURED $SOURCE -o app
program land_columns
  use mpi
  implicit none
  integer, parameter :: north = 1904, south = 112, layers = 24, days = 340
  real(8), allocatable :: t(:, :), next(:, :)
  real(8) :: mine, total
  integer :: rank, ierr, day, hour, columns

  call mpi_init(ierr)
  call mpi_comm_rank(mpi_comm_world, rank, ierr)
#ifdef CURED
  columns = (north + south)/2
#else
  columns = merge(south, north, rank == 0)
#endif
  allocate (t(columns, layers), next(columns, layers))
  t = 283d0
  next = t
  do day = 1, days
    t(:, 1) = 283d0 + 10*sin(0.0172d0*day)
    next(:, 1) = t(:, 1)
    do hour = 1, 144
      call conduct(t, next)
      call conduct(next, t)
    end do
    mine = sum(t(:, 5))
    call mpi_allreduce(mine, total, 1, mpi_real8, mpi_sum, mpi_comm_world, ierr)
  end do
  if (rank == 0) print *, total/(north + south)
  call mpi_finalize(ierr)
contains
  subroutine conduct(a, b)
    real(8), intent(in) :: a(columns, layers)
    real(8), intent(inout) :: b(columns, layers)
    integer :: i, k
    do k = 2, layers - 1
      do i = 1, columns
        b(i, k) = a(i, k) + 1d-4*a(i, k)*(a(i, k - 1) - 2*a(i, k) + a(i, k + 1))
      end do
    end do
  end subroutine
end program
