! Epidemics in many towns, with the scenarios handed out to the threads one by one.
! property: none
! build: gfortran -O3 -march=native -g -fopenmp $SOURCE -o app
! run: env OMP_NUM_THREADS=2 ./app
module seir
  implicit none
  integer, parameter :: towns = 512, steps = 20000
  real(8), parameter :: dt = 0.01d0, onset = 0.25d0, recovery = 0.15d0
contains
  ! The share of all people who catch the disease.
  real(8) function attack_rate(contact, vaccinated)
    real(8), intent(in) :: contact(towns), vaccinated
    real(8) :: s(towns), e(towns), ill(towns), caught, fallen
    integer :: step, t
    s = 1 - vaccinated
    e = 1d-4
    ill = 0
    do step = 1, steps
      do t = 1, towns
        caught = dt*contact(t)*s(t)*ill(t)
        fallen = dt*onset*e(t)
        s(t) = s(t) - caught
        e(t) = e(t) + caught - fallen
        ill(t) = ill(t)*(1 - dt*recovery) + fallen
      end do
    end do
    attack_rate = 1 - vaccinated - sum(s)/towns
  end function
end module

program epidemic_towns
  use seir
  implicit none
  integer, parameter :: scenarios = 2000
  real(8) :: contact(towns), attack(scenarios)
  integer :: k

  contact = [(0.25d0 + 0.4d0*k/towns, k=1, towns)]
  !$omp parallel do schedule(dynamic)
  do k = 1, scenarios
    attack(k) = attack_rate(contact, 0.9d0*k/scenarios)
  end do
  print *, 'coverage that keeps it under 1%:', 0.9d0*count(attack > 0.01d0)/scenarios
end program
