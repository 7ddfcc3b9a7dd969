/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the service's tests share. Each starts a server of its own, on the fake kernel and at an
 * abstract name, and speaks to it through client.h or in bare messages.
 */
#ifndef SERVICE_COMMON_H
#define SERVICE_COMMON_H

#include "backend/client.h"
#include "daemon/quota.h"
#include "../lib/check.h"
#include "host.h"

#define L3_MISS 0x0104 /* perf's l3_misses */
#define ALICE 64001
#define BOB 64002

/* A test, after which its server must end cleanly. */
#define SERVICE_TEST(name) cmocka_unit_test_teardown(name, end_test)
int end_test(void **state);

extern char path[64];
extern pid_t server;
extern struct zen_machine *machine; /* as the clients see it */
extern struct zen_error err;

/* Boots the fake kernel. After fixture_unpack(), a test can change what the server sees. */
void boot(const char *fixture);

/* Starts the server. If @files is not 0, the kernel holds it to that many, as it would a user. */
void start_server(struct zen_server_options options, unsigned files);
void stop_server(void);

/* Both: with named events for every user, and no limit but this process's. */
void serve(const char *fixture);

/* Skips the test unless this process can act as other users. */
void need_users(void);

/* A group of @size counters on the first L3 that only a raw server opens; one for each @number. */
struct zen_message raw_group(unsigned number, unsigned size);

/* Through client.h. */
struct handle {
	uint32_t number;
	size_t count;
	int fd[ZEN_MESSAGE_CONFIGS];
};

struct zen_client *connect_client(void);
struct zen_client *connect_client_as(uid_t user);
const struct zen_instance *l3(size_t instance);
enum zen_status try_open(struct zen_client *client, const struct zen_instance *instance,
			 uint64_t config, struct handle *handle);
struct handle open_misses(struct zen_client *client);
void enable(struct zen_client *client, const struct handle *handle);
void close_handle(struct handle *handle);

/* In bare messages. A reply's descriptors are closed, and counted in @fds unless that is NULL. */
int connect_bare(void);
int connect_greeted(void);
struct zen_message misses_message(void);
void send_message(int fd, const struct zen_message *message);
struct zen_reply receive_reply(int fd, size_t *fds);
struct zen_reply exchange(int fd, const struct zen_message *message);
void await_reply(int fd);
void assert_reply(struct zen_reply reply, enum zen_outcome outcome, const char *text);

/* Waits for something that the server does in its own time. */
#define EVENTUALLY(condition)                              \
	for (int tries = 0; !(condition); pause_briefly()) \
		if (++tries > 20000)                       \
			stop_test("never true: %s", #condition);
void pause_briefly(void);

int cache_tests(void);
int refusal_tests(void);
int limit_tests(void);
int client_tests(void);

#endif
