! Forces in a mesh of bar elements, with work arrays allocated for every element.
! property: allocator
! routine: add_element
! build: gfortran -cpp -O3 -march=native -g $SOURCE -o app
! run: ./app
! cured-build: gfortran -cpp -O3 -march=native -g -DCURED $SOURCE -o app
module bars
  implicit none
  integer, parameter :: nodes = 4
  real(8), parameter :: stiffness(nodes, nodes) = reshape([3, -3, 0, 0, -3, 6, -3, 0, &
                                                           0, -3, 6, -3, 0, 0, -3, 3], [4, 4])
contains
  subroutine add_element(node, shift, force)
    integer, intent(in), contiguous :: node(:)
    real(8), intent(in) :: shift(*)
    real(8), intent(inout) :: force(*)
    integer :: a
#ifdef CURED
    real(8) :: local(nodes), load(nodes)
#else
    real(8), allocatable :: local(:), load(:)
    allocate (local(size(node)), load(size(node)))
#endif
    do a = 1, size(local)
      local(a) = shift(node(a))
    end do
    do a = 1, size(load)
      load(a) = dot_product(stiffness(:, a), local)
    end do
    do a = 1, size(load)
      force(node(a)) = force(node(a)) - load(a)
    end do
  end subroutine
end module

program element_forces
  use bars
  implicit none
  integer, parameter :: elements = 2000, n = 3*elements + 1, steps = 42000
  integer :: mesh(nodes, elements), e, a, step
  real(8) :: shift(n), speed(n), force(n)

  do e = 1, elements
    mesh(:, e) = [(3*(e - 1) + a, a=1, nodes)]
  end do
  shift = [(cos(0.01d0*a), a=1, n)]
  speed = 0d0
  do step = 1, steps
    force = 0d0
    do e = 1, elements
      call add_element(mesh(:, e), shift, force)
    end do
    speed = speed + 0.1d0*force
    shift = shift + 0.1d0*speed
  end do
  print *, shift(1), shift(n)
end program
