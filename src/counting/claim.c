// SPDX-License-Identifier: BSD-3-Clause
/*
 * A claim is a lock on one byte of an empty file that belongs to the user, at an offset that is a
 * hash of the job, the event and the domain. Open file description locks suit: they tell threads
 * apart, die with their process, and need no one to clean up. The file is not in TMPDIR, which can
 * differ between ranks or be shared between nodes.
 */
#include "counting/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/text.h"
#include "counting/cause.h"

#define CLAIM_FILE "/dev/shm/papi-amd-uncore-%u"

static uint64_t hash_text(uint64_t hash, const char *text)
{
	return zen_hash(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* Returns whether the job has a name. The launcher's is read once, as MPI_Init can change it. */
static bool hash_job(struct zen_claim_list *list, uint64_t *hash)
{
	const char *job = getenv("PAPI_AMD_UNCORE_JOB");

	if (job && *job) {
		*hash = hash_text(ZEN_HASH_START, job);
		return true;
	}
	if (!list->launch_known) {
		list->launch_known = true;
		list->launch = hash_text(ZEN_HASH_START, "");
		list->launched = zen_hash_launch(&list->launch);
	}
	*hash = list->launch;
	return list->launched;
}

/* Scope is left out, and so is :time=, which therefore goes with its event. */
static uint64_t hash_event(uint64_t hash, const struct zen_request *request)
{
	int choices[] = { (int)request->event.component, request->part,
			  request->via ? (int)request->formula.kind : -1 };

	hash = hash_text(hash, request->event.name);
	hash = zen_hash(hash, choices, sizeof(choices));
	return zen_hash(hash, &request->extra, sizeof(request->extra));
}

/* Anyone who can open the file can lock it, and so take a claim unseen. */
static bool is_private(int fd)
{
	struct stat st;

	return fstat(fd, &st) == 0 && S_ISREG(st.st_mode) && st.st_uid == geteuid() &&
	       st.st_nlink == 1 && !(st.st_mode & (S_IRWXG | S_IRWXO));
}

static enum zen_status open_file(struct zen_claims *claims, struct zen_claim_list *list,
				 struct zen_error *err)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), CLAIM_FILE, geteuid());
	fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (fd >= 0 && is_private(fd)) {
		claims->token = lseek(fd, ++list->tokens, SEEK_SET);
		claims->file = zen_descriptor_keep(fd);
		claims->thread = pthread_self();
		claims->next = list->first;
		claims->link = &list->first;
		if (list->first)
			list->first->link = &claims->next;
		list->first = claims;
		return ZEN_OK;
	}
	if (fd < 0 && errno != EACCES && errno != ELOOP && errno != EISDIR)
		return zen_fail(err, ZEN_ESYSTEM,
				":once cannot open %s (%s); it needs a writable /dev/shm and a "
				"free file descriptor",
				path, strerror(errno));
	if (fd >= 0)
		close(fd);
	return zen_fail(err, ZEN_EPERM,
			":once cannot trust %s: it is not a file that only you can use, so another "
			"user may have tampered with it; have it removed (sudo rm -r %s)",
			path, path);
}

static struct flock byte_at(off_t offset)
{
	return (struct flock){ .l_type = F_WRLCK, .l_start = offset, .l_len = 1 };
}

/* Returns 0, or an errno: EAGAIN if another holds it. */
static int lock_byte(const struct zen_claims *claims, off_t offset)
{
	struct flock byte = byte_at(offset);

	if (fcntl(claims->file.fd, F_OFD_SETLK, &byte) == 0)
		return 0;
	return errno == EACCES ? EAGAIN : errno;
}

static bool is_locked(const struct zen_claims *claims, off_t offset)
{
	struct flock byte = byte_at(offset);

	return fcntl(claims->file.fd, F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
}

static bool is_lost(const struct zen_losses *losses, off_t claim)
{
	for (size_t i = 0; i < losses->count; i++)
		if (losses->claim[i] == claim)
			return true;
	return false;
}

static enum zen_status add_loss(struct zen_losses *losses, off_t claim, struct zen_error *err)
{
	off_t *grown = realloc(losses->claim, (losses->count + 1) * sizeof(*grown));

	if (!grown)
		return zen_fail_nomem(err);
	losses->claim = grown;
	grown[losses->count++] = claim;
	return ZEN_OK;
}

/*
 * The kernel does not say who holds such a lock. So where the job has no name, a winner also locks
 * a byte that stands for its own process, and a loser looks at that.
 */
enum zen_status zen_claims_take(struct zen_claims *claims, struct zen_claim_list *list,
				struct zen_losses *losses, const struct zen_request *request,
				struct zen_bitmap *domains, struct zen_error *err)
{
	enum zen_status status = claims->link ? ZEN_OK : open_file(claims, list, err);
	struct zen_bitmap won = { 0 };
	pid_t process = getpid();
	uint64_t hash;
	bool named = hash_job(list, &hash);
	off_t base = (off_t)(hash_event(hash, request) >> 2);
	off_t own = (off_t)(zen_hash((uint64_t)base, &process, sizeof(process)) >> 2);

	zen_bitmap_for_each(domain, domains) {
		int error;

		if (status || is_lost(losses, base + domain))
			continue;
		error = lock_byte(claims, base + domain);
		if (!error) {
			zen_bitmap_set(&won, domain);
			claims->held = true;
			if (!named)
				lock_byte(claims, own + domain);
		} else if (error == EAGAIN) {
			status = add_loss(losses, base + domain, err);
			if (!named && !is_locked(claims, own + domain))
				claims->causes |= ZEN_CLAIMS_FOREIGN;
		} else {
			status = zen_fail(err, ZEN_ESYSTEM, ":once cannot lock " CLAIM_FILE ": %s",
					  geteuid(), strerror(error));
		}
	}
	*domains = won;
	return status;
}

static bool is_ours(const struct zen_claims *claims)
{
	return zen_descriptor_is_ours(&claims->file) &&
	       lseek(claims->file.fd, 0, SEEK_CUR) == claims->token;
}

static void unlist(struct zen_claims *claims)
{
	*claims->link = claims->next;
	if (claims->next)
		claims->next->link = claims->link;
	claims->link = NULL;
	claims->held = false;
}

void zen_claims_release(struct zen_claims *claims)
{
	struct stat st;
	bool ours;

	if (!claims->link)
		return;
	ours = is_ours(claims);
	if (claims->held && (!ours || (fstat(claims->file.fd, &st) == 0 && !st.st_nlink)))
		claims->causes |= ZEN_CLAIMS_REMOVED;
	if (ours) {
		/* A child that is about to exec may still share the description. */
		fcntl(claims->file.fd, F_OFD_SETLK, &(struct flock){ .l_type = F_UNLCK });
		close(claims->file.fd);
	}
	unlist(claims);
}

void zen_claims_end_thread(struct zen_claim_list *list)
{
	for (struct zen_claims *claims = list->first; claims; claims = claims->next) {
		if (pthread_equal(claims->thread, pthread_self())) {
			claims->causes |= ZEN_CLAIMS_ENDED;
			zen_claims_release(claims);
		}
	}
}

void zen_claims_forget(struct zen_claim_list *list)
{
	for (struct zen_claims *claims = list->first; claims; claims = claims->next) {
		if (is_ours(claims))
			close(claims->file.fd);
		unlist(claims);
	}
}
