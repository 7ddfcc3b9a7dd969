// SPDX-License-Identifier: BSD-3-Clause
/* Prints the names of the components in the libpapi that it runs with. */
#include <stdio.h>

#include <papi.h>

int main(void)
{
	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
		return 1;
	for (int i = 0; i < PAPI_num_components(); i++)
		puts(PAPI_get_component_info(i)->name);
	return 0;
}
