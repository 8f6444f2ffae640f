! A line detector along one row of the grid. Only the rank that owns the row has this work to do,
! and its neighbours wait for it at their next exchange.
module detector
   use mesh
   implicit none
   private
   public :: detector_row, strongest_wave

   integer, parameter :: detector_row = 3*side/4
   integer, parameter :: steps_a_wave = 15 ! how finely the spectrum is scanned

contains

   ! The number of half waves across the row whose sine best matches the concentrations.
   real(dp) function strongest_wave(species, row) result(best_wave)
      integer, intent(in) :: species
      real(dp), intent(in) :: row(species, side)
      real(dp) :: wave, angle, twice_cosine, newest, older, oldest, power, best_power
      integer :: trial, s, x

      best_wave = 0
      best_power = 0
      do trial = steps_a_wave, side*steps_a_wave
         wave = real(trial, dp)/steps_a_wave
         angle = pi*wave*spacing
         twice_cosine = 2*cos(angle)
         power = 0
         do s = 1, species
            ! Clenshaw's recurrence sums row(s, x)*sin(x*angle) without a sine for each term.
            newest = 0
            older = 0
            do x = side, 1, -1
               oldest = older
               older = newest
               newest = row(s, x) + twice_cosine*older - oldest
            end do
            power = power + (newest*sin(angle))**2
         end do
         if (power > best_power) then
            best_power = power
            best_wave = wave
         end if
      end do
   end function

end module
