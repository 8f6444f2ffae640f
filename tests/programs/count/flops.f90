! The kernels of flops.c. The program that calls them is flops_main.f90, so that none is inlined.
subroutine triad(n, s, to, u, v)
   integer :: n
   double precision :: s, to(n), u(n), v(n)
   to = u + s*v
end subroutine

subroutine ratio(n, to, u)
   integer :: n
   real :: to(n), u(n)
   to = (to + u)/u
end subroutine

subroutine multiply(n, to, u, v)
   integer :: n, i, j, k
   double precision :: to(n, n), u(n, n), v(n, n)
   do i = 1, n
      do k = 1, n
         do j = 1, n
            to(j, i) = to(j, i) + u(k, i)*v(j, k)
         end do
      end do
   end do
end subroutine

double precision function horner(n, at, u)
   integer :: n, i
   double precision :: at, u(n)
   horner = at
   !GCC$ unroll 1
   do i = 1, n
      horner = horner*at + u(i)
   end do
end function

subroutine shared(n, to, u, v)
   integer :: n, i
   double precision :: to(n), u(n), v(n)
   !$omp parallel do
   do i = 1, n
      to(i) = (to(i) + u(i))*(v(i) - u(i))
   end do
end subroutine

! n flops, all square roots
subroutine roots(n, to)
   integer :: n
   double precision :: to(n)
   to = sqrt(to)
end subroutine
