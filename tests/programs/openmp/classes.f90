! A module in which one thread waits 0.2 s for another.
module uneven
  use omp_lib
contains
  subroutine sweep()
    real(8) :: began
    began = omp_get_wtime()
    !$omp parallel num_threads(2)
    do while (omp_get_wtime() < began + 0.2 * omp_get_thread_num())
    end do
    !$omp end parallel
  end subroutine
end module

program classes
  use uneven
  call sweep()
end program
