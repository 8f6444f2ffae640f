! Built without unwind tables. The program never returns, and one routine has a frame of any size.
module work
   implicit none
contains
   subroutine inner(n, total)
      integer, intent(in) :: n
      real(8), intent(inout) :: total
      real(8) :: scratch(n)
      integer :: i
      do i = 1, n
         scratch(i) = 1/(total + i)
         total = total + scratch(max(i - 1, 1))
      end do
   end subroutine
   subroutine outer(total)
      real(8), intent(inout) :: total
      integer :: i
      do i = 1, 100000
         call inner(500 + mod(i, 7), total)
      end do
   end subroutine
end module

program untabled
   use work
   implicit none
   real(8) :: total = 1
   call outer(total)
   print *, total
   stop
end program
