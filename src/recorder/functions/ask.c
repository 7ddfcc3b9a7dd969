// SPDX-License-Identifier: BSD-3-Clause
#include "recorder/functions/ask.h"

#include <stdlib.h>
#include <string.h>

#include "recorder/functions/message.h"
#include "recorder/functions/raw.h"

static char address[108];

bool ask_start(void)
{
	const char *given = *address ? NULL : getenv(PLAN_VARIABLE);

	if (given)
		strncat(address, given, sizeof(address) - strlen(address) - 1);
	return *address;
}

static bool exchange(const struct request *request, int *fd, struct reply *reply)
{
	int socket = ask_start() ? message_connect(address) : -1, given = *fd;
	bool answered;

	*fd = -1;
	if (socket < 0)
		return false;
	answered = message_send(socket, request, sizeof(*request), given) &&
		   message_receive(socket, reply, sizeof(*reply), fd);
	RAW(SYS_close, socket);
	return answered;
}

bool ask(enum request_kind kind, uint32_t object, uint32_t offset, int *fd, struct reply *reply)
{
	int none = -1;

	return exchange(&(struct request){ .kind = kind, .object = object, .offset = offset },
			fd ? fd : &none, reply);
}

void ask_to_warn(const char *first, const char *second, const char *third)
{
	struct request request = { .kind = REQUEST_WARN };
	struct reply reply;
	int none = -1;

	strncat(request.text, first, PLAN_TEXT_MAX / 4);
	strncat(request.text, second, PLAN_TEXT_MAX / 4);
	strncat(request.text, third, PLAN_TEXT_MAX / 4);
	exchange(&request, &none, &reply);
}
