! An internal procedure as an argument, for which gfortran puts a trampoline on the stack.
module quadrature
   implicit none
contains
   real(8) function integral(f, points)
      real(8), external :: f
      integer, intent(in) :: points
      integer :: i
      integral = 0
      do i = 1, points
         integral = integral + f(real(i, 8))
      end do
   end function

   ! A store beside the trampoline would pass for a change of code, and slow some runs tenfold.
   recursive real(8) function far_below(f, points)
      real(8), external :: f
      integer, intent(in) :: points
      integer, volatile :: gap(2048)
      gap(1) = points
      far_below = integral(f, gap(1))
   end function
end module

program internal
   use quadrature
   implicit none
   real(8) :: slope
   slope = 1 + command_argument_count()
   print *, far_below(line, 60000000)
contains
   real(8) function line(x)
      real(8), intent(in) :: x
      line = slope*x
   end function
end program
