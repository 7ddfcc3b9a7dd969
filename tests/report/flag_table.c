// SPDX-License-Identifier: BSD-3-Clause
/* Prints the table of docs/flags.md. */
#include <stdio.h>

#include "base/flag.h"

int main(void)
{
	puts("| Flag | Meaning |\n|---|---|");
	zen_for_each_flag(flag, ~0u)
		printf("| `%s` | %s |\n", zen_flag_name(flag), zen_flag_meaning(flag));
	return 0;
}
