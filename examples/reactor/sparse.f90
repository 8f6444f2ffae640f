! Diffusion, as a matrix in compressed sparse rows that acts on all species at once.
module sparse
   use mesh
   implicit none
   private
   public :: matrix, diffusion_matrix, apply

   type :: matrix
      integer, allocatable :: row_start(:), column(:)
      real(dp), allocatable :: value(:)
   end type

contains

   ! One explicit time step of the five-point Laplacian. Stable for a weight of up to 1/4.
   type(matrix) function diffusion_matrix(part, weight) result(a)
      type(slab), intent(in) :: part
      real(dp), intent(in) :: weight
      integer :: row, column, here, entries

      allocate (a%row_start(part%cells + 1), a%column(5*part%cells), a%value(5*part%cells))
      entries = 0
      do row = 1, part%rows
         do column = 1, side
            here = cell(column, row)
            a%row_start(here) = entries + 1
            call add(here - side, weight)
            if (column > 1) call add(here - 1, weight)
            call add(here, 1 - 4*weight)
            if (column < side) call add(here + 1, weight)
            call add(here + side, weight)
         end do
      end do
      a%row_start(part%cells + 1) = entries + 1

   contains

      subroutine add(neighbour, value)
         integer, intent(in) :: neighbour
         real(dp), intent(in) :: value

         entries = entries + 1
         a%column(entries) = neighbour
         a%value(entries) = value
      end subroutine

   end function

   subroutine apply(a, species, cells, u, v)
      type(matrix), intent(in) :: a
      integer, intent(in) :: species, cells
      real(dp), intent(in) :: u(species, 1 - side:cells + side)
      real(dp), intent(out) :: v(species, cells)
      real(dp) :: total
      integer :: i, s, k

      do i = 1, cells
         do s = 1, species
            total = 0
            do k = a%row_start(i), a%row_start(i + 1) - 1
               total = total + a%value(k)*u(s, a%column(k))
            end do
            v(s, i) = total
         end do
      end do
   end subroutine

end module
