! Fortran routines of every kind. Each body calls mark, on a line that a test finds by its comment.
module mesh
  implicit none
  interface
    module subroutine refine(n)
      integer, intent(in) :: n
    end subroutine
  end interface
contains
  subroutine remesh(n) ! start of remesh
    integer, intent(in) :: n
    integer :: i
    call mark(n) ! module procedure
    call inner(n + 1)
    !$omp parallel do
    do i = 1, n
      call mark(i) ! parallel body
    end do
  contains
    subroutine inner(k)
      integer, intent(in) :: k
      call mark(k + n) ! contained procedure
    end subroutine
  end subroutine
end module

submodule (mesh) mesh_parts
contains
  module subroutine refine(n)
    integer, intent(in) :: n
    call mark(n + 2) ! submodule procedure
  end subroutine
end submodule

subroutine old_style(n)
  integer :: n
  call mark(n + 3) ! external procedure
end subroutine

program heat ! start of heat
  use mesh
  implicit none
  integer :: n, i
  n = command_argument_count()
  call mark(n) ! main program
  call remesh(n)
  call refine(n)
  call old_style(n)
  !$omp parallel do
  do i = 1, n
    call mark(-i) ! main's parallel body
  end do
end program
