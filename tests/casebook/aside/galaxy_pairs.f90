! Close pairs in mock galaxy surveys, with the triangle of pairs cut into blocks of rows.
! property: load_imbalance
! routine: count_pairs
! build: mpif90 -cpp -O3 -march=native -g $SOURCE -o app
! run: mpirun -np 2 ./app
! cured-build: mpif90 -cpp -O3 -march=native -g -DCURED $SOURCE -o app
program galaxy_pairs
  use mpi
  implicit none
  integer, parameter :: n = 16000, mocks = 170
  real, parameter :: radius = 0.05
  real :: x(n), y(n), z(n)
  real(8) :: excess
  integer :: rank, ranks, ierr, mock, mine, pairs, seed_size, k

  call mpi_init(ierr)
  call mpi_comm_rank(mpi_comm_world, rank, ierr)
  call mpi_comm_size(mpi_comm_world, ranks, ierr)
  call random_seed(size=seed_size)
  call random_seed(put=[(17*k, k=1, seed_size)])
  excess = 0
  do mock = 1, mocks
    call random_number(x)
    call random_number(y)
    call random_number(z)
    call count_pairs(mine)
    call mpi_allreduce(mine, pairs, 1, mpi_integer, mpi_sum, mpi_comm_world, ierr)
    excess = excess + pairs/(0.5d0*n*(n - 1)*4.18879d0*radius**3) - 1
  end do
  if (rank == 0) print *, 'mean excess of pairs', excess/mocks
  call mpi_finalize(ierr)
contains
  subroutine count_pairs(found)
    integer, intent(out) :: found
    integer :: i, j
    real :: r2
    found = 0
#ifdef CURED
    do i = rank + 1, n, ranks
#else
    do i = rank*n/ranks + 1, (rank + 1)*n/ranks
#endif
      do j = i + 1, n
        r2 = (x(j) - x(i))**2 + (y(j) - y(i))**2 + (z(j) - z(i))**2
        found = found + merge(1, 0, r2 < radius**2)
      end do
    end do
  end subroutine
end program
