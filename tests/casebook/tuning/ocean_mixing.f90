! Mixing of an ocean tracer, with a large work array allocated and freed on each step.
! property: page_faults
! routine: mix
! build: gfortran -cpp -O3 -march=native -g $SOURCE -o app
! run: ./app
! cured-build: gfortran -cpp -O3 -march=native -g -DCURED $SOURCE -o app
program ocean_mixing
  implicit none
  integer, parameter :: nx = 320, ny = 320, nz = 48, steps = 60
  real(8), allocatable :: salt(:, :, :)
  integer :: step, k

  allocate (salt(nx, ny, nz))
  do k = 1, nz
    salt(:, :, k) = 34d0 + 0.02d0*k
  end do
  salt(100:140, 100:140, 1:5) = 30d0
  do step = 1, steps
    call mix(salt)
  end do
  print *, salt(120, 120, 5)
contains
  subroutine mix(s)
    real(8), intent(inout) :: s(nx, ny, nz)
#ifdef CURED
    real(8), allocatable, save :: change(:, :, :)
    integer, parameter :: planes = 2
#else
    real(8), allocatable :: change(:, :, :)
    integer, parameter :: planes = nz
#endif
    integer :: i, j, k, slot, below
    if (.not. allocated(change)) allocate (change(2:nx - 1, 2:ny - 1, 0:planes - 1))
    ! A level is updated once the level below no longer needs its old values.
    do k = 2, nz
      if (k < nz) then
        slot = mod(k, planes)
        below = k + 1
        do j = 2, ny - 1
          do i = 2, nx - 1
            change(i, j, slot) = s(i - 1, j, k) + s(i + 1, j, k) + s(i, j - 1, k) + s(i, j + 1, k) &
                                 + s(i, j, k - 1) + s(i, j, below) - 6*s(i, j, k)
          end do
        end do
      end if
      if (k > 2) s(2:nx - 1, 2:ny - 1, k - 1) = s(2:nx - 1, 2:ny - 1, k - 1) &
                                                + 0.1d0*change(:, :, mod(k - 1, planes))
    end do
  end subroutine
end program
