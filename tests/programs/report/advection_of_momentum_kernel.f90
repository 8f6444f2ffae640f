! Long names, long lines, a continued statement, and branches that never run.
module advection_of_momentum_kernel_module
   implicit none
contains
   subroutine advect_momentum_along_the_first_direction(cells, limiter, density_after_the_sweep, velocity, flux)
      integer, intent(in) :: cells, limiter
      real(8), intent(in) :: density_after_the_sweep(cells), velocity(cells)
      real(8), intent(inout) :: flux(cells)
      real(8) :: upwind_difference, weight
      integer :: i

      do i = 2, cells - 1
         upwind_difference = velocity(i) - velocity(i - 1)
         if (limiter == 1) then
            weight = 0.25d0 ! never
         else if (limiter == 2) then
            weight = velocity(i + 1) ! never
         else
            weight = 0.5d0*upwind_difference
         end if
         if (density_after_the_sweep(i) < 0) then
            flux(i) = -flux(i)*velocity(i + 1) ! never
            print *, 'negative density in cell', i ! never
         end if
         flux(i) = 0.5d0*flux(i) + weight*density_after_the_sweep(i)/(1 + abs(upwind_difference)) + velocity(i + 1)/(2 + flux(i - 1)) &
                   ! a comment inside the statement
                   + 0.125d0*density_after_the_sweep(i + 1)*velocity(i - 1) &
                   - 0.125d0*density_after_the_sweep(i - 1)/(3 + velocity(i))
      end do
   end subroutine
end module

program hydrodynamics
   use advection_of_momentum_kernel_module
   implicit none
   integer, parameter :: cells = 1000
   real(8) :: density(cells), velocity(cells), flux(cells)
   integer :: step

   call random_number(density)
   call random_number(velocity)
   flux = 0
   do step = 1, 60000
      call advect_momentum_along_the_first_direction(cells, command_argument_count(), density, velocity, flux)
   end do
   if (sum(flux) < 0) stop 1
end program
