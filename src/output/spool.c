// SPDX-License-Identifier: BSD-3-Clause
#include "output/spool.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "util/util.h"

#define FULL_BYTES (16u << 20)

struct piece {
	struct piece *next;
	size_t size;
	char text[];
};

struct spool {
	int fd;
	FILE *stream;
	bool threaded; /* or else, for want of a thread, the writer waits after all */
	pthread_t thread;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	struct piece *first, **last;
	size_t waiting; /* bytes */
	bool closing;
	int error;
};

/* Returns an errno. The command shares the descriptor, and may have made it non-blocking. */
static int write_all(int fd, const char *text, size_t size)
{
	while (size) {
		ssize_t written = write(fd, text, size);

		if (written >= 0) {
			text += written;
			size -= (size_t)written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			return errno;
		}
	}
	return 0;
}

/* The lock is held, but not during the write. */
static void write_first(struct spool *spool)
{
	struct piece *piece = spool->first;
	int error = spool->error;

	pthread_mutex_unlock(&spool->lock);
	if (!error)
		error = write_all(spool->fd, piece->text, piece->size);
	pthread_mutex_lock(&spool->lock);
	spool->error = error;
	spool->waiting -= piece->size;
	spool->first = piece->next;
	if (!spool->first)
		spool->last = &spool->first;
	free(piece);
	pthread_cond_broadcast(&spool->changed);
}

static void *write_until_closed(void *argument)
{
	struct spool *spool = argument;

	pthread_mutex_lock(&spool->lock);
	while (spool->first || !spool->closing) {
		if (spool->first)
			write_first(spool);
		else
			pthread_cond_wait(&spool->changed, &spool->lock);
	}
	pthread_mutex_unlock(&spool->lock);
	return NULL;
}

static ssize_t enqueue(void *cookie, const char *text, size_t size)
{
	struct piece *piece = or_die(malloc(sizeof(*piece) + size));
	struct spool *spool = cookie;

	*piece = (struct piece){ .size = size };
	memcpy(piece->text, text, size);
	pthread_mutex_lock(&spool->lock);
	*spool->last = piece;
	spool->last = &piece->next;
	spool->waiting += size;
	if (spool->threaded)
		pthread_cond_broadcast(&spool->changed);
	else
		write_first(spool);
	pthread_mutex_unlock(&spool->lock);
	return (ssize_t)size;
}

struct spool *spool_open(int fd)
{
	struct spool *spool = or_die(malloc(sizeof(*spool)));

	*spool = (struct spool){ .fd = fd,
				 .lock = PTHREAD_MUTEX_INITIALIZER,
				 .changed = PTHREAD_COND_INITIALIZER,
				 .last = &spool->first };
	spool->stream =
		or_die(fopencookie(spool, "w", (cookie_io_functions_t){ .write = enqueue }));
	spool->threaded = pthread_create(&spool->thread, NULL, write_until_closed, spool) == 0;
	return spool;
}

FILE *spool_stream(const struct spool *spool)
{
	return spool->stream;
}

bool spool_is_full(struct spool *spool)
{
	bool full;

	pthread_mutex_lock(&spool->lock);
	full = spool->waiting > FULL_BYTES;
	pthread_mutex_unlock(&spool->lock);
	return full;
}

int spool_error(struct spool *spool)
{
	int error;

	pthread_mutex_lock(&spool->lock);
	error = spool->error;
	pthread_mutex_unlock(&spool->lock);
	return error;
}

bool spool_drain(struct spool *spool, uint64_t ns)
{
	struct timespec end;
	bool empty;

	fflush(spool->stream);
	end = timespec_of(clock_ns(CLOCK_REALTIME) + ns);
	pthread_mutex_lock(&spool->lock);
	while (spool->first && pthread_cond_timedwait(&spool->changed, &spool->lock, &end) == 0)
		;
	empty = !spool->first;
	pthread_mutex_unlock(&spool->lock);
	return empty;
}

int spool_close(struct spool *spool)
{
	int error;

	fclose(spool->stream);
	pthread_mutex_lock(&spool->lock);
	spool->closing = true;
	pthread_cond_broadcast(&spool->changed);
	pthread_mutex_unlock(&spool->lock);
	if (spool->threaded)
		pthread_join(spool->thread, NULL);
	error = spool->error;
	free(spool);
	return error;
}
