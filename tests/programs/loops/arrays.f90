! Goes across the columns of allocatable arrays, one of them complex.
module fields
  implicit none
  real(8), allocatable :: pressure(:, :)
contains
  subroutine relax(wave, n)
    complex(8), allocatable, intent(inout) :: wave(:)
    integer, intent(in) :: n
    integer :: i, j
    do i = 1, n
      do j = 1, n ! relax's loop
        wave(j) = wave(j)*0.5d0 + pressure(i, j)
      end do
    end do
  end subroutine
end module

program arrays
  use fields
  implicit none
  complex(8), allocatable :: wave(:)
  real :: seconds
  integer :: n
  n = 700 + command_argument_count()
  allocate (pressure(n, n), wave(n))
  pressure = 1
  wave = 1
  seconds = 0
  do while (seconds < 0.25)
    call relax(wave, n)
    call cpu_time(seconds)
  end do
  print *, wave(1)
end program
