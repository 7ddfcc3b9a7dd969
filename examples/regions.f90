! SPDX-License-Identifier: BSD-3-Clause
! Regions in Fortran: each gets a row in the report. Only the first thread marks them, and the
! whole OpenMP team is counted.
!
!     gfortran -O2 -fopenmp regions.f90 -o regions $(pkg-config --libs papi)
!     papi_amd_uncore run -o out -- ./regions && papi_amd_uncore report out
program regions
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none

  integer, parameter :: n = 2**23, steps = 3
  real(real64), allocatable :: x(:), y(:)
  real(real64) :: dot
  integer :: i, step, status

  allocate (x(n), y(n))
  !$omp parallel do
  do i = 1, n
    x(i) = 1
    y(i) = 0
  end do

  call PAPIF_hl_region_begin('solve', status)
  do step = 1, steps
    call PAPIF_hl_region_begin('axpy', status)
    !$omp parallel do
    do i = 1, n
      y(i) = y(i) + 2*x(i)
    end do
    call PAPIF_hl_region_end('axpy', status)

    call PAPIF_hl_region_begin('dot', status)
    dot = 0
    !$omp parallel do reduction(+:dot)
    do i = 1, n
      dot = dot + x(i)*y(i)
    end do
    call PAPIF_hl_region_end('dot', status)
  end do
  call PAPIF_hl_region_end('solve', status)

  print '(a, f0.1)', 'mean ', dot/n
end program regions
