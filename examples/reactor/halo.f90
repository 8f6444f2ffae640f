! Fills the ghost rows with the neighbours' edge rows.
module halo
   use mesh
   use mpi_f08
   implicit none
   private
   public :: exchange

contains

   ! Beyond the walls there is no neighbour, and the ghost row keeps its zeros.
   subroutine exchange(part, species, u)
      type(slab), intent(in) :: part
      integer, intent(in) :: species
      real(dp), intent(inout), asynchronous :: u(1 - species*side:species*(part%cells + side))
      type(MPI_Request) :: requests(4)
      integer :: n, last

      n = species*side
      last = species*part%cells
      call MPI_Irecv(u(1 - n:0), n, MPI_REAL8, part%below, 0, MPI_COMM_WORLD, requests(1))
      call MPI_Irecv(u(last + 1:), n, MPI_REAL8, part%above, 0, MPI_COMM_WORLD, requests(2))
      call MPI_Isend(u(1:n), n, MPI_REAL8, part%below, 0, MPI_COMM_WORLD, requests(3))
      call MPI_Isend(u(last - n + 1:), n, MPI_REAL8, part%above, 0, MPI_COMM_WORLD, requests(4))
      call MPI_Waitall(size(requests), requests, MPI_STATUSES_IGNORE)
   end subroutine

end module
