program flops
   integer, parameter :: n = 1003, side = 21, repeats = 50
   double precision :: a(n) = 0, b(n) = 1, c(n) = 1, total = 0
   double precision, external :: horner
   real :: x(n) = 1, y(n) = 1
   integer :: i
   do i = 1, repeats
      call triad(n, 0.5d0, a, b, c)
      call ratio(n, x, y)
      call multiply(side, a, b, c)
      total = total + horner(n, 0.5d0, a)
      call shared(n, a, b, c)
      call roots(n, b)
   end do
   print *, total + a(1) + x(1)
end program
