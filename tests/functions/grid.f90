! SPDX-License-Identifier: BSD-3-Clause
! Fortran's names, and OpenMP. gfortran's runtime takes SIGTRAP as the program starts.
module grid
contains
  subroutine relax(a)
    real(8) :: a(:)
    integer :: i
    !$omp parallel do num_threads(2)
    do i = 1, size(a)
      a(i) = a(i) / 2 + i
    end do
  end subroutine
end module

subroutine outside(x)
  real(8) :: x
  print '(f0.3)', x
end subroutine

program heat
  use grid
  real(8), save :: a(100000)
  integer :: step
  a = command_argument_count()
  do step = 1, 3
    call relax(a)
  end do
  call outside(sum(a))
end program
