! SPDX-License-Identifier: BSD-3-Clause
! The Fortran interface: the node's DRAM reads and writes during one loop.
!
!     gfortran fortran.f90 -o fortran $(pkg-config --cflags --libs papi)
program dram_traffic
  use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
  implicit none
  include 'f90papi.h'

  real(real64), allocatable :: array(:)
  integer(int64) :: bytes(2)
  integer :: set, status

  status = PAPI_VER_CURRENT
  call PAPIF_library_init(status)
  if (status /= PAPI_VER_CURRENT) call check('PAPIF_library_init')

  set = PAPI_NULL
  call PAPIF_create_eventset(set, status)
  call check('PAPIF_create_eventset')
  call add_event('amd_df:::DRAM_READ_BYTES')
  call add_event('amd_df:::DRAM_WRITE_BYTES')

  allocate (array(2**24))
  call PAPIF_start(set, status)
  call check('PAPIF_start')
  array = 1 ! your work goes here
  call PAPIF_stop(set, bytes, status)
  call check('PAPIF_stop')

  print '(i0, a, i0, a)', bytes(1), ' bytes read, ', bytes(2), ' bytes written'
  call PAPIF_shutdown()

contains

  subroutine add_event(name)
    character(*), intent(in) :: name

    call PAPIF_add_named_event(set, name, status)
    call check(name)
  end subroutine add_event

  subroutine check(what)
    character(*), intent(in) :: what

    if (status == PAPI_OK) return
    write (error_unit, '(2a, i0, a)') what, ': PAPI error ', status, '; see papi_component_avail'
    stop 1
  end subroutine check

end program dram_traffic
