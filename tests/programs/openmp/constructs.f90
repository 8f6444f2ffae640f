! As constructs.c, in Fortran.
module kernels
  use omp_lib
  implicit none
  integer, parameter :: n = 40
  real(8) :: a(n) = 1, b(n) = 2, total = 0
contains
  subroutine touch(i)
    integer, intent(in) :: i
    a(i) = a(i) + sqrt(b(i))
  end subroutine

  subroutine step()
    integer :: i, j
    integer(omp_lock_kind) :: lock
    integer(omp_nest_lock_kind) :: nest
    call omp_init_lock(lock)
    call omp_init_nest_lock(nest)
    !$omp parallel do private(j) & ! @ parallel 3
    !$omp schedule(static)
    do i = 1, n
      do j = 1, 3
        call touch(i)
      end do
    end do
    !$omp end parallel do

    !$OMP PARALLEL PRIVATE(j) ! @ parallel 3
    !$OMP DO ! @ barrier 3
    do i = 1, n
      do j = 1, 3
        b(i) = b(i) + a(i)
      end do
    end do
    !$OMP END DO

    !$omp do schedule(dynamic) ! @ barrier 3
    do i = 1, n
      call touch(i)
    end do

    !$omp workshare ! @ barrier 3
    a = a + b
    !$omp end workshare

    !$omp critical (sums) ! @ critical 6
    total = total + 1
    !$omp end critical (sums)
    !$omp barrier ! @ barrier 3
    !$omp single ! @ single 3
    total = total * 2
    !$omp end single
    call omp_set_lock(lock) ! @ lock 6
    total = total + 1
    call omp_unset_lock(lock)
    call omp_set_nest_lock(nest) ! @ lock 6
    b(1) = b(1) + 1
    call omp_unset_nest_lock(nest)
    !$OMP END PARALLEL
    call omp_destroy_lock(lock)
    call omp_destroy_nest_lock(nest)
  end subroutine
end module

program constructs
  use kernels
  integer :: round
  call omp_set_num_threads(2)
  do round = 1, 3
    call step()
  end do
  print '(2f16.4)', total, sum(a)
end program
