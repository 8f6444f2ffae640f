! An allocatable array of 40 MB, and beside it a temporary of the same size.
program heap
  implicit none
  real(8), allocatable :: field(:)
  integer :: n
  n = 5000000 + command_argument_count()
  allocate(field(n)) ! ALLOCATE
  field = 1
  call show(field + 1) ! TEMPORARY
contains
  subroutine show(values)
    real(8), intent(in) :: values(:)
    print *, values(n)
  end subroutine
end program
