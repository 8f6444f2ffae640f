! The solution in closed form: a standing wave that fades, times a mixture that reacts.
module exact
   use mesh
   implicit none
   private
   public :: half_waves, solution

   integer, parameter :: half_waves = 3 ! along a row; there is one along a column

contains

   ! exp(rates*time) applied to the pure first species, in pieces short enough for the series.
   pure function mixture(rates, time) result(shares)
      real(dp), intent(in) :: rates(:, :), time
      real(dp) :: shares(size(rates, 1)), term(size(rates, 1))
      integer :: pieces, piece, order

      pieces = 1 + int(time*maxval(abs(rates)))
      shares = 0
      shares(1) = 1
      do piece = 1, pieces
         term = shares
         do order = 1, 24
            term = matmul(rates, term)*time/pieces/order
            shares = shares + term
         end do
      end do
   end function

   subroutine solution(part, rates, time, u)
      type(slab), intent(in) :: part
      real(dp), intent(in) :: rates(:, :), time
      real(dp), intent(out) :: u(:, :)
      real(dp) :: peak(size(rates, 1)), x, y
      integer :: row, column

      peak = mixture(rates, time)*exp(-(half_waves**2 + 1)*pi**2*time)
      do row = 1, part%rows
         y = (part%first_row + row - 1)*spacing
         do column = 1, side
            x = column*spacing
            u(:, cell(column, row)) = peak*sin(half_waves*pi*x)*sin(pi*y)
         end do
      end do
   end subroutine

end module
