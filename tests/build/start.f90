! SPDX-License-Identifier: BSD-3-Clause
! Starts PAPI through its Fortran interface.
program start
  implicit none
  include 'f90papi.h'
  integer :: version

  version = PAPI_VER_CURRENT
  call PAPIF_library_init(version)
  if (version /= PAPI_VER_CURRENT) error stop 'PAPIF_library_init failed'
end program start
