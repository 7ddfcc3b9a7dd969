// SPDX-License-Identifier: BSD-3-Clause
/* greet SOCKET: succeeds if the server there admits this process, and else says why not. */
#include <err.h>
#include <stdlib.h>

#include "backend/client.h"

int main(int argc, char **argv)
{
	struct zen_client *client;
	struct zen_error error;

	if (argc != 2)
		errx(2, "usage: greet SOCKET");
	if (zen_client_connect(&client, argv[1], &error))
		errx(EXIT_FAILURE, "%s", error.text);
	zen_client_close(client);
	return EXIT_SUCCESS;
}
