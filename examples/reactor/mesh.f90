! A square grid on the unit square, dealt out to the ranks in slabs of whole rows.
module mesh
   use, intrinsic :: iso_fortran_env, only: dp => real64
   use mpi_f08
   implicit none
   private
   public :: dp, side, spacing, pi, slab, my_slab, cell

   integer, parameter :: side = 160 ! inner points along each edge
   real(dp), parameter :: spacing = 1.0_dp/(side + 1)
   real(dp), parameter :: pi = acos(-1.0_dp)

   ! Cells 1 to `cells` are the rank's own. A row of ghost cells lies before and after them.
   type :: slab
      integer :: first_row, rows, cells
      integer :: below, above ! the neighbouring ranks
   end type

contains

   type(slab) function my_slab() result(part)
      integer :: rank, ranks

      call MPI_Comm_rank(MPI_COMM_WORLD, rank)
      call MPI_Comm_size(MPI_COMM_WORLD, ranks)
      ranks = min(ranks, side) ! any more stay idle
      part = slab(1, 0, 0, MPI_PROC_NULL, MPI_PROC_NULL)
      if (rank >= ranks) return
      part%first_row = rank*side/ranks + 1
      part%rows = (rank + 1)*side/ranks + 1 - part%first_row
      part%cells = part%rows*side
      if (rank > 0) part%below = rank - 1
      if (rank < ranks - 1) part%above = rank + 1
   end function

   ! The number of a cell, from its column and its row in the slab.
   pure integer function cell(column, row)
      integer, intent(in) :: column, row

      cell = (row - 1)*side + column
   end function

end module
