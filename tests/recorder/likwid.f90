! SPDX-License-Identifier: BSD-3-Clause
! One region by PAPI_hl, and inside it one by LIKWID's markers, whose name has trailing blanks.
program both
  implicit none
  character(len=16) :: tag = 'marker'
  integer :: status

  call likwid_markerInit()
  call PAPIF_hl_region_begin('solve', status)
  if (status /= 0) stop 1
  call likwid_markerStartRegion(tag)
  call likwid_markerStopRegion('marker')
  call PAPIF_hl_region_end('solve', status)
  if (status /= 0) stop 1
  call likwid_markerClose()
end program both
