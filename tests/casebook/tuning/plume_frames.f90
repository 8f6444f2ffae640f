! A drifting plume whose frames are written out as text.
! property: formatted_io
! routine: write_frame
! build: gfortran -cpp -O3 -march=native -g $SOURCE -o app
! run: ./app
! cured-build: gfortran -cpp -O3 -march=native -g -DCURED $SOURCE -o app
program plume_frames
  implicit none
  integer, parameter :: n = 200, frames = 60, between = 300
  real(8), allocatable :: c(:, :), work(:, :)
  integer :: frame, step, unit

  allocate (c(n, n), work(n, n))
  c = 0.01d0
  c(20:40, 90:110) = 1d0
  work = c
#ifdef CURED
  open (newunit=unit, file='plume.bin', access='stream', status='replace')
#else
  open (newunit=unit, file='plume.txt', status='replace')
#endif
  do frame = 1, frames
    do step = 1, between
      call drift(c, work)
      call drift(work, c)
    end do
    call write_frame(c)
  end do
  close (unit)
  print *, maxval(c)
contains
  subroutine drift(a, b)
    real(8), intent(in) :: a(n, n)
    real(8), intent(inout) :: b(n, n)
    integer :: i, j
    do j = 2, n - 1
      do i = 2, n - 1
        b(i, j) = 0.957d0*a(i, j) + 0.013d0*a(i - 1, j) &
                  + 0.01d0*(a(i + 1, j) + a(i, j - 1) + a(i, j + 1))
      end do
    end do
  end subroutine

  subroutine write_frame(a)
    real(8), intent(in) :: a(n, n)
#ifdef CURED
    write (unit) a
#else
    write (unit, '(5es24.15)') a
#endif
  end subroutine
end program
