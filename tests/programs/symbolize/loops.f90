! Fortran loops. A test finds each loop's first and last line by the comments "NAME {" and "NAME }".
subroutine triad(a, b, c, n)
  integer :: n, i
  real(8) :: a(n), b(n), c(n)
  do i = 1, n ! triad {
    a(i) = b(i) + 3 * c(i) ! triad }
  end do
end subroutine

subroutine fixed(a, b, flag)
  logical :: flag
  integer :: i
  real(8) :: a(4096), b(4096)
  if (flag) then
    do i = 1, 4096 ! fixed {
      a(i) = a(i) + b(i)
      b(i) = b(i) * 2 ! fixed }
    end do
  end if
end subroutine

subroutine stencil(u, v, n, scale)
  integer :: n, i, j, k
  real(8) :: u(n, n, n), v(n, n, n), scale, factor, x
  factor = scale * scale
  do k = 2, n - 1 ! planes {
    do j = 2, n - 1 ! rows {
      do i = 2, n - 1 ! columns {
        x = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k)
        v(i, j, k) = factor * (x + u(i, j, k - 1) + u(i, j, k + 1)) ! columns } rows } planes }
      end do
    end do
  end do
  scale = factor
end subroutine

subroutine arrays(a, b, c, n)
  integer :: n
  real(8) :: a(n), b(n), c(n)
  if (n > 5) then
    a = b * c + a ! product { product }
    c = c / b ! quotient { quotient }
  end if
end subroutine

subroutine converge(x, n)
  integer :: n
  real(8) :: x
  do while (x > 1) ! while {
    x = x / 3
    call consume(n) ! while }
  end do
end subroutine

subroutine sparse(y, x, values, columns, starts, n)
  integer :: n, i, k, columns(*), starts(*)
  real(8) :: y(*), x(*), values(*), total
  do i = 1, n ! sparse rows {
    total = 0
    do k = starts(i), starts(i + 1) - 1 ! sparse entries {
      total = total + values(k) * x(columns(k)) ! sparse entries }
    end do
    y(i) = total ! sparse rows }
  end do
end subroutine

subroutine shared(a, n)
  integer :: n, i
  real(8) :: a(n)
  !$omp parallel do
  do i = 1, n ! parallel {
    a(i) = a(i) * 3 + 1 ! parallel }
  end do
end subroutine
