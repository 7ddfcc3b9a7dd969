// SPDX-License-Identifier: BSD-3-Clause
#include "backend/protocol.h"

#include <string.h>

size_t zen_message_size(const struct zen_message *message)
{
	size_t count = message->count;

	switch (message->operation) {
	case ZEN_OP_SHARE:
		return count ? 0 : offsetof(struct zen_message, instance);
	case ZEN_OP_PROBE:
		return count > 1 ? 0 : offsetof(struct zen_message, configs);
	case ZEN_OP_OPEN:
		if (!count || count > ZEN_MESSAGE_CONFIGS)
			return 0;
		return offsetof(struct zen_message, configs) + count * sizeof(message->configs[0]);
	case ZEN_OP_ENABLE:
	case ZEN_OP_DISABLE:
	case ZEN_OP_RELEASE:
		if (!count || count > ZEN_MESSAGE_HANDLES)
			return 0;
		return offsetof(struct zen_message, handles) + count * sizeof(message->handles[0]);
	default:
		return 0;
	}
}

socklen_t zen_socket_address(struct sockaddr_un *address, const char *path, struct zen_error *err)
{
	size_t length = strlen(path);

	if (!length || length >= sizeof(address->sun_path)) {
		zen_error_set(err, ZEN_ESYSTEM,
			      "a socket's path must have 1 to %zu bytes, and \"%.200s\" has %zu",
			      sizeof(address->sun_path) - 1, path, length);
		return 0;
	}
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(address->sun_path, path, length);
	if (*path == '@')
		address->sun_path[0] = '\0';
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
}
