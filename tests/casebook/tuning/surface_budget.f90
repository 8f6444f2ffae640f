! A surface energy budget on a large grid, looped over with the last index innermost.
! property: memory_bound
! routine: update_surface
! build: gfortran -cpp -O3 -march=native -g $SOURCE -o app
! run: ./app
! cured-build: gfortran -cpp -O3 -march=native -g -DCURED $SOURCE -o app
module surface
  implicit none
contains
  subroutine update_surface(temp, albedo, sun)
    real(4), intent(inout), contiguous :: temp(:, :)
    real(4), intent(in), contiguous :: albedo(:, :)
    real(4), intent(in) :: sun
    integer :: i, j
#ifdef CURED
    do j = 2, size(temp, 2)
      do i = 1, size(temp, 1)
#else
    do i = 1, size(temp, 1)
      do j = 2, size(temp, 2)
#endif
        temp(i, j) = temp(i, j) + 1e-3*(sun*(1 - albedo(i, j)) - 5.67e-8*temp(i, j)**4) &
                     + 0.05*(temp(i, j - 1) - temp(i, j))
      end do
    end do
  end subroutine
end module

program surface_budget
  use surface
  implicit none
  integer, parameter :: nx = 2880, ny = 1440, hours = 60
  real(4), allocatable :: temp(:, :), albedo(:, :)
  integer :: hour

  allocate (temp(nx, ny), albedo(nx, ny))
  temp = 285
  call random_init(.true., .true.)
  call random_number(albedo)
  do hour = 1, hours
    call update_surface(temp, albedo, max(0.0, 1000*sin(0.2618*hour)))
  end do
  print *, temp(nx/2, ny/2)
end program
