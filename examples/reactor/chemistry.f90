! First-order reactions, by which every species turns into every other: a dense matrix a cell.
module chemistry
   use mesh
   implicit none
   private
   public :: reaction_rates, react

contains

   ! Element (i, j) is the rate at which j turns into i. Columns add up to 0, so mass is kept.
   pure function reaction_rates(species) result(rates)
      integer, intent(in) :: species
      real(dp) :: rates(species, species)
      integer :: i, j

      do j = 1, species
         do i = 1, species
            rates(i, j) = merge(80.0_dp, 20.0_dp, i > j)/(1 + (i - j)**2)
         end do
         rates(j, j) = rates(j, j) - sum(rates(:, j))
      end do
   end function

   ! One explicit time step. `change` is the rates times its length.
   subroutine react(species, cells, change, before, after)
      integer, intent(in) :: species, cells
      real(dp), intent(in) :: change(species, species), before(species, cells)
      real(dp), intent(out) :: after(species, cells)
      integer :: c, i, j

      do c = 1, cells
         do i = 1, species
            after(i, c) = before(i, c) + change(i, 1)*before(1, c)
         end do
         do j = 2, species
            do i = 1, species
               after(i, c) = after(i, c) + change(i, j)*before(j, c)
            end do
         end do
      end do
   end subroutine

end module
