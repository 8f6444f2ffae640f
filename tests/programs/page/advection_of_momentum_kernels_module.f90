! Names as long as Fortran allows, which differ only at their ends, and lines of full length.
module advection_of_momentum_on_the_staggered_mesh_kernels_module
   use mpi_f08
   implicit none
   integer, parameter :: cells = 1000

contains

   subroutine advect_momentum_with_van_leer_limiter_along_the_direction_x(velocity_after_the_step, mass_flux_through_faces)
      real(8), intent(inout) :: velocity_after_the_step(cells, cells), mass_flux_through_faces(cells, cells)
      integer :: i, j
      do i = 1, cells
         do j = 1, cells
            velocity_after_the_step(i, j) = 0.5d0*velocity_after_the_step(i, j) + 0.25d0*mass_flux_through_faces(i, j) ! last word
         end do
      end do
      call MPI_Allreduce(MPI_IN_PLACE, mass_flux_through_faces(1, 1), 1, MPI_REAL8, MPI_MAX, MPI_COMM_WORLD)
   end subroutine

   subroutine advect_momentum_with_van_leer_limiter_along_the_direction_y(velocity_after_the_step, mass_flux_through_faces, rank)
      real(8), intent(inout) :: velocity_after_the_step(cells, cells), mass_flux_through_faces(cells, cells)
      integer, intent(in) :: rank
      integer :: i, j
      do j = 1, cells/(2 - min(rank, 1))
         do i = 2, cells
            mass_flux_through_faces(i, j) = 1/(1 + mass_flux_through_faces(i - 1, j) + sqrt(velocity_after_the_step(i, j)))
         end do
      end do
      call MPI_Allreduce(MPI_IN_PLACE, mass_flux_through_faces(1, 1), 1, MPI_REAL8, MPI_MAX, MPI_COMM_WORLD)
   end subroutine
end module

program hydrodynamics_on_a_staggered_mesh
   use advection_of_momentum_on_the_staggered_mesh_kernels_module
   implicit none
   real(8), allocatable :: velocity(:, :), flux(:, :)
   integer :: rank, step

   call MPI_Init()
   call MPI_Comm_rank(MPI_COMM_WORLD, rank)
   allocate (velocity(cells, cells), flux(cells, cells), source=1d0)
   do step = 1, 50
      call advect_momentum_with_van_leer_limiter_along_the_direction_x(velocity, flux)
      call advect_momentum_with_van_leer_limiter_along_the_direction_y(velocity, flux, rank)
   end do
   call MPI_Finalize()
end program
