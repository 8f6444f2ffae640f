! Writes and reads a formatted and an unformatted file. With an argument, formats that many numbers.
module units
  implicit none
contains
  subroutine as_text(count)
    integer, intent(in) :: count
    integer :: i, unit
    open(newunit=unit, file='text.dat', status='replace')
    do i = 1, count
      write(unit, '(i8,es24.16)') i, sqrt(real(i, 8)) ! FORMATTED WRITE
    end do
    close(unit)
  end subroutine

  subroutine as_binary()
    real(8), save :: field(100000) = 1
    integer :: unit
    open(newunit=unit, file='binary.dat', form='unformatted', status='replace')
    write(unit) field ! UNFORMATTED WRITE
    rewind(unit)
    read(unit) field
    close(unit)
  end subroutine
end module

program main
  use units
  implicit none
  character(20) :: count = '5000'
  integer :: n
  if (command_argument_count() > 0) call get_command_argument(1, count)
  read(count, *) n
  call as_text(n)
  call as_binary()
end program
