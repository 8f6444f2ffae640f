! McWeeny purification of a density matrix, linked against the reference BLAS.
! property: slow_library
! routine: purify
! build: gfortran -O3 -march=native -g $SOURCE -o app $REFERENCE_BLAS
! run: ./app
! cured-build: gfortran -O3 -march=native -g $SOURCE -o app $OPENBLAS
program density_purify
  implicit none
  integer, parameter :: n = 480, iterations = 20
  real(8), allocatable :: p(:, :), square(:, :), cube(:, :)
  integer :: i, j, iteration
  external :: dgemm

  allocate (p(n, n), square(n, n), cube(n, n))
  ! A chain with alternating site energies, scaled so that its spectrum lies in (0, 1).
  do j = 1, n
    do i = 1, n
      p(i, j) = 0.05d0/(1 + (i - j)**2)
    end do
    p(j, j) = 0.5d0 + merge(0.15d0, -0.15d0, mod(j, 2) == 0)
  end do
  do iteration = 1, iterations
    call purify()
  end do
  print *, 'electrons', sum([(p(i, i), i=1, n)])
contains
  subroutine purify()
    call dgemm('N', 'N', n, n, n, 1d0, p, n, p, n, 0d0, square, n)
    call dgemm('N', 'N', n, n, n, 1d0, square, n, p, n, 0d0, cube, n)
    p = 3*square - 2*cube
  end subroutine
end program
