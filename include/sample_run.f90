! Named phases of a program, for sample-run's reports. Compile this file with yours:
!
!    use sample_run
!    call sample_run_begin('solve')
!    ...
!    call sample_run_end('solve')
!
! There is no library to link. Without sample-run, each is a call that returns at once.
module sample_run
   use, intrinsic :: iso_c_binding, only: c_char, c_long
   implicit none
   private
   public :: sample_run_begin, sample_run_end

   ! As in sample_run.h: the C library's swab does nothing for a negative count.
   integer(c_long), parameter :: begins = int(z'53520000', c_long), ends = int(z'53530000', c_long)
   integer, parameter :: longest_name = 255

   interface
      subroutine mark(name, same, count) bind(c, name='swab')
         import :: c_char, c_long
         character(kind=c_char), intent(in) :: name(*), same(*)
         integer(c_long), value :: count
      end subroutine
   end interface

contains

   subroutine sample_run_begin(name)
      character(*), intent(in) :: name

      call mark(name, name, -begins - min(len(name), longest_name))
   end subroutine

   subroutine sample_run_end(name)
      character(*), intent(in) :: name

      call mark(name, name, -ends - min(len(name), longest_name))
   end subroutine

end module
