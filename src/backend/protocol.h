/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What a client and papi_amd_uncored say on a SOCK_SEQPACKET socket, in the host's byte order.
 *
 * The server speaks first: a reply that refuses the client, or gives the newest version that the
 * server knows. From then on each message gets one reply, and carries the older of the two sides'
 * versions. A server answers every version up to its own, so nothing here may change: a later
 * version adds operations and outcomes.
 */
#ifndef ZEN_BACKEND_PROTOCOL_H
#define ZEN_BACKEND_PROTOCOL_H

#include <sys/socket.h>
#include <sys/un.h>

#include "machine/machine.h"

#define ZEN_PROTOCOL_VERSION 1

#define ZEN_SERVICE_USER "papi-amd-uncore"
#define ZEN_SERVICE_GROUP "perf_users" /* Linux's admin-guide/perf-security.rst */
#define ZEN_SERVICE_DIR "/run/papi-amd-uncore"
#define ZEN_SERVICE_SOCKET ZEN_SERVICE_DIR "/socket"

/* The size of the memory in which a user's processes share their readings. It starts as zeros. */
#define ZEN_SHARED_BYTES (4u << 20)

#define ZEN_MESSAGE_CONFIGS 63
#define ZEN_MESSAGE_HANDLES 256

/* What each message holds, and what its reply gives. */
enum zen_operation {
	ZEN_OP_SHARE = 1,   /* nothing; the shared memory's descriptor */
	ZEN_OP_PROBE = 2,   /* an instance; the number of its free counters */
	ZEN_OP_OPEN = 3,    /* an instance and configurations; a handle, and their descriptors */
	ZEN_OP_ENABLE = 4,  /* handles; nothing */
	ZEN_OP_DISABLE = 5, /* the same */
	ZEN_OP_RELEASE = 6, /* the same */
};

struct zen_instance_name {
	char pmu[16];
	uint32_t type;
	int32_t cpu; /* any online CPU of its domain */
};

/* Sent only as far as it is used. */
struct zen_message {
	uint16_t version, operation;
	uint32_t count; /* of configurations or handles; in a probe, 1 asks only if any is free */
	union {
		struct {
			struct zen_instance_name instance;
			struct zen_config configs[ZEN_MESSAGE_CONFIGS];
		};
		uint32_t handles[ZEN_MESSAGE_HANDLES];
	};
};

_Static_assert(sizeof(struct zen_message) == 1544, "version 1 has this layout");

/* A client takes one that it does not know for ZEN_FAILED. */
enum zen_outcome {
	ZEN_DONE = 0,
	ZEN_FAILED = 1,
	ZEN_MALFORMED = 2,
	ZEN_DENIED = 3,
	ZEN_OVER_LIMIT = 4,
	ZEN_LATER = 5,	 /* ask again in a moment */
	ZEN_OFFLINE = 6, /* name the instance by another CPU */
};

/* Sent only as far as its text goes. A client ignores what does not fit. */
struct zen_reply {
	uint32_t outcome, value;
	char text[400]; /* the cause and remedy, unless ZEN_DONE */
};

/* Room for the descriptors of one reply. */
union zen_rights {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(ZEN_MESSAGE_CONFIGS * sizeof(int))];
};

/* The size that @message has by its operation and count; 0 if no message has those. */
size_t zen_message_size(const struct zen_message *message);

/* Makes the address of @path, which is abstract if it begins with @. Returns its size, or 0. */
socklen_t zen_socket_address(struct sockaddr_un *address, const char *path, struct zen_error *err);

#endif
