// SPDX-License-Identifier: BSD-3-Clause
#include "backend/backend.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/descriptor.h"
#include "backend/client.h"
#include "backend/perf.h"
#include "backend/refusal.h"

#define KERNEL_FIRST_NS (30 * NS_PER_S)
#define PROBE_LASTS_NS NS_PER_S
#define PROBE_TRIES 6

struct zen_link {
	struct zen_client *client;
	void *read_cache;
	size_t references; /* by its groups, and by the backend while it is the latest */
};

struct zen_probe {
	struct zen_probe *next;
	uint32_t type;
	int cpu;
	unsigned most, count;
	uint64_t when;
};

/* Opening a group or probing an instance, which either the service or the kernel can do for us. */
struct operation {
	enum zen_status (*by_service)(struct operation *op, struct zen_link *link,
				      struct zen_error *err);
	int (*by_kernel)(struct operation *op); /* returns 0 or -errno */
	const struct zen_machine *machine;
	const struct zen_instance *instance;
	size_t nr; /* of counters: to open; or the most to look for, and then those found */
	const struct zen_config *configs;
	int *fds;
	struct zen_origin *origin;
};

static void unmap(void *read_cache)
{
	if (read_cache)
		munmap(read_cache, ZEN_SHARED_BYTES);
}

static void drop_link(struct zen_link **holder)
{
	struct zen_link *link = *holder;

	*holder = NULL;
	if (!link || --link->references)
		return;
	unmap(link->read_cache);
	zen_client_close(link->client);
	free(link);
}

enum zen_status zen_backend_connect(struct zen_backend *backend, struct zen_error *err)
{
	const char *socket = zen_service_path();
	struct zen_link *link = backend->link;
	enum zen_status status;

	if (link && zen_client_is_connected(link->client))
		return ZEN_OK;
	drop_link(&backend->link);
	if (!socket)
		return zen_fail(err, ZEN_EABSENT, "PAPI_AMD_UNCORE_SERVICE is none");
	link = calloc(1, sizeof(*link));
	if (!link)
		return zen_fail_nomem(err);
	status = zen_client_connect(&link->client, socket, err);
	if (status) {
		free(link);
		return status;
	}
	link->read_cache = zen_client_map_shared(link->client);
	link->references = 1;
	backend->link = link;
	return ZEN_OK;
}

/* If the connection ends quickly the service is restarting, and a new one is worth a try. */
static enum zen_status ask_service(struct zen_backend *backend, struct operation *op,
				   struct zen_error *err)
{
	uint64_t hung_at = zen_now() + ZEN_CLIENT_PATIENCE_S * NS_PER_S / 2;
	enum zen_status status;
	int tries = 0;

	do {
		status = zen_backend_connect(backend, err);
		if (!status)
			status = op->by_service(op, backend->link, err);
		if (!status || status == ZEN_EABSENT ||
		    (backend->link && zen_client_is_connected(backend->link->client)))
			return status;
	} while (++tries < 2 && zen_now() < hung_at);
	backend->kernel_first_until = zen_now() + KERNEL_FIRST_NS;
	return status;
}

/* A service that hangs costs one wait, and not one for each group. */
static enum zen_status perform(struct zen_backend *backend, struct operation *op,
			       struct zen_error *err)
{
	bool kernel_first = backend->kernel_first_until && zen_now() < backend->kernel_first_until;
	struct zen_error service = { .status = ZEN_EABSENT };
	int error;

	if (!kernel_first && !ask_service(backend, op, &service))
		return ZEN_OK;
	error = op->by_kernel(op);
	if (!error)
		return ZEN_OK;
	if (zen_refusal_explain(op->machine, op->instance, -error, err) != ZEN_EPERM)
		return err->status;
	if (kernel_first && !ask_service(backend, op, &service))
		return ZEN_OK;
	if (service.status == ZEN_EABSENT)
		return ZEN_EPERM;
	return zen_fail(err, service.status, "%s; and this process may not count by itself",
			service.text);
}

static enum zen_status open_by_service(struct operation *op, struct zen_link *link,
				       struct zen_error *err)
{
	enum zen_status status =
		zen_client_open(link->client, op->machine, op->instance, op->configs, op->nr,
				op->fds, &op->origin->handle, err);

	if (!status) {
		op->origin->link = link;
		link->references++;
	}
	return status;
}

static int open_by_kernel(struct operation *op)
{
	return zen_perf_open_group(op->fds, op->machine, op->instance, op->configs, op->nr);
}

enum zen_status zen_backend_open(struct zen_backend *backend, const struct zen_machine *machine,
				 const struct zen_instance *instance,
				 const struct zen_config *configs, size_t nr, int *fds,
				 struct zen_origin *origin, struct zen_error *err)
{
	struct operation op = { .by_service = open_by_service,
				.by_kernel = open_by_kernel,
				.machine = machine,
				.instance = instance,
				.nr = nr,
				.configs = configs,
				.fds = fds,
				.origin = origin };
	enum zen_status status;

	*origin = (struct zen_origin){ 0 };
	status = perform(backend, &op, err);
	if (status)
		return status;
	for (size_t i = 0; i < nr; i++)
		fds[i] = zen_descriptor_raise(fds[i]);
	origin->leader = fds[0];
	return ZEN_OK;
}

static enum zen_status probe_by_service(struct operation *op, struct zen_link *link,
					struct zen_error *err)
{
	unsigned count;
	enum zen_status status = zen_client_free_counters(link->client, op->machine, op->instance,
							  op->nr == 1, &count, err);

	if (!status && count < op->nr)
		op->nr = count;
	return status;
}

/* Another rank's probe looks like a pinned monitor, so retry, at times that differ among ranks. */
static int probe_by_kernel(struct operation *op)
{
	int best = op->nr == 1 && zen_perf_has_idle_counter(op->instance);

	for (unsigned try = 0; try < PROBE_TRIES && best < (int)op->nr; try++) {
		uint64_t span = NS_PER_MS << try >> 1;
		int found;

		if (try)
			sleep_for(span / 2 + zen_now() % span);
		found = zen_perf_free_counters(op->instance, (unsigned)op->nr);
		if (found < 0)
			return found;
		best = found > best ? found : best;
	}
	op->nr = (size_t)best;
	return 0;
}

enum zen_status zen_backend_free_counters(struct zen_backend *backend,
					  const struct zen_machine *machine,
					  const struct zen_instance *instance, unsigned most,
					  unsigned *count, struct zen_error *err)
{
	struct operation op = { .by_service = probe_by_service,
				.by_kernel = probe_by_kernel,
				.machine = machine,
				.instance = instance,
				.nr = most };
	struct zen_probe *probe = backend->probes;

	while (probe && (probe->type != instance->type || probe->cpu != instance->cpu))
		probe = probe->next;
	if (!probe) {
		probe = malloc(sizeof(*probe));
		if (!probe)
			return zen_fail_nomem(err);
		*probe = (struct zen_probe){ .next = backend->probes,
					     .type = instance->type,
					     .cpu = instance->cpu };
		backend->probes = probe;
	}

	/* A probe displaces everyone's groups, so a loop of starts must not repeat it. */
	if (probe->most != most || zen_now() - probe->when > PROBE_LASTS_NS) {
		enum zen_status status = perform(backend, &op, err);

		if (status)
			return status;
		probe->most = most;
		probe->count = (unsigned)op.nr;
		probe->when = zen_now();
	}
	*count = probe->count;
	return ZEN_OK;
}

void *zen_backend_read_cache(struct zen_backend *backend, const struct zen_origin *origin)
{
	if (origin->link)
		return origin->link->read_cache;
	if (!backend->read_cache) {
		void *read_cache = mmap(NULL, ZEN_SHARED_BYTES, PROT_READ | PROT_WRITE,
					MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

		if (read_cache == MAP_FAILED)
			return NULL;
		madvise(read_cache, ZEN_SHARED_BYTES, MADV_NOHUGEPAGE);
		backend->read_cache = read_cache;
	}
	return backend->read_cache;
}

void zen_backend_close(struct zen_backend *backend)
{
	drop_link(&backend->link);
	unmap(backend->read_cache);
	while (backend->probes) {
		struct zen_probe *probe = backend->probes;

		backend->probes = probe->next;
		free(probe);
	}
	*backend = (struct zen_backend){ 0 };
}

/* Takes from the front of *@list the handles that one message can carry. */
static size_t take_handles(const struct zen_origin **list, uint32_t *handles)
{
	const struct zen_link *link = (*list)->link;
	size_t count = 0;

	for (; *list && (*list)->link == link && count < ZEN_MESSAGE_HANDLES; *list = (*list)->next)
		handles[count++] = (*list)->handle;
	return count;
}

enum zen_status zen_backend_enable(const struct zen_origin *list, struct zen_error *err)
{
	enum zen_status status = ZEN_OK;
	uint32_t handles[ZEN_MESSAGE_HANDLES];

	while (list && !status) {
		const struct zen_link *link = list->link;
		int error;

		if (link) {
			status = zen_client_enable(link->client, handles,
						   take_handles(&list, handles), err);
			continue;
		}
		error = zen_perf_enable(list->leader, true);
		if (error)
			status = zen_fail(err, ZEN_ESYSTEM, "cannot enable a group of counters: %s",
					  strerror(-error));
		list = list->next;
	}
	return status;
}

void zen_backend_disable(const struct zen_origin *list)
{
	uint32_t handles[ZEN_MESSAGE_HANDLES];

	while (list) {
		const struct zen_link *link = list->link;

		if (link) {
			zen_client_disable(link->client, handles, take_handles(&list, handles));
		} else {
			zen_perf_enable(list->leader, false);
			list = list->next;
		}
	}
}

void zen_backend_release(struct zen_origin *origin, bool inherited)
{
	if (origin->link && !inherited)
		zen_client_release(origin->link->client, origin->handle);
	drop_link(&origin->link);
}
