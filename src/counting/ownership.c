// SPDX-License-Identifier: BSD-3-Clause
/*
 * An owner locks one byte of an empty file that belongs to the user, at an offset that is a hash
 * of the job, the event and the domain. Open file description locks suit: they tell threads
 * apart, die with their process, and need no one to clean up. The file is not in TMPDIR, which can
 * differ between ranks or be shared between nodes.
 */
#include "counting/ownership.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/launcher.h"
#include "base/text.h"
#include "counting/cause.h"

#define DIRECTORY "/dev/shm"

static uint64_t hash_text(uint64_t hash, const char *text)
{
	return zen_hash(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* Returns whether the job has a name. The launcher's is read once, as MPI_Init can change it. */
static bool hash_job(struct zen_owners *owners, uint64_t *hash)
{
	const char *job = getenv("PAPI_AMD_UNCORE_JOB");

	if (job && *job) {
		*hash = hash_text(ZEN_HASH_START, job);
		return true;
	}
	if (!owners->launch_known) {
		owners->launch_known = true;
		owners->launch = hash_text(ZEN_HASH_START, "");
		owners->launched = zen_hash_launch(&owners->launch);
	}
	*hash = owners->launch;
	return owners->launched;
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

/* Anyone who can open the file can lock it, and so own a counter unseen. */
static bool is_private(const struct stat *st)
{
	return S_ISREG(st->st_mode) && st->st_uid == geteuid() && st->st_nlink == 1 &&
	       !(st->st_mode & (S_IRWXG | S_IRWXO));
}

/*
 * Opens the oldest private file in @dir that has the @name, or that and a suffix. Processes that
 * each made one at once so agree on the first: tmpfs numbers inodes in order from Linux 5.9.
 * Before, they can disagree, but only where the plain name was taken.
 */
static int open_oldest(DIR *dir, const char *name)
{
	size_t length = strlen(name);
	char oldest[NAME_MAX + 1] = "";
	struct dirent *entry;
	struct stat st;
	ino_t inode = 0;
	int fd;

	rewinddir(dir);
	while ((entry = readdir(dir))) {
		if (strncmp(entry->d_name, name, length) != 0 ||
		    (entry->d_name[length] && entry->d_name[length] != '.') ||
		    fstatat(dirfd(dir), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) != 0 ||
		    !is_private(&st) || (*oldest && st.st_ino > inode))
			continue;
		snprintf(oldest, sizeof(oldest), "%s", entry->d_name);
		inode = st.st_ino;
	}
	fd = openat(dirfd(dir), oldest, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || (fstat(fd, &st) == 0 && is_private(&st)))
		return fd;
	close(fd);
	errno = EPERM;
	return -1;
}

/* Any user can take the plain name first, but cannot foresee the suffix. */
static int open_or_make(DIR *dir)
{
	char name[32], other[64];
	int fd;

	snprintf(name, sizeof(name), "papi-amd-uncore-%u", geteuid());
	snprintf(other, sizeof(other), "%s.%" PRIx64, name, zen_now());
	fd = open_oldest(dir, name);
	for (int suffix = 0; fd < 0 && errno == ENOENT && suffix <= 1; suffix++)
		if (mknodat(dirfd(dir), suffix ? other : name, S_IFREG | S_IRUSR | S_IWUSR, 0) ==
			    0 ||
		    errno == EEXIST)
			fd = open_oldest(dir, name);
	return fd;
}

static enum zen_status open_file(struct zen_ownership *own, struct zen_owners *owners,
				 struct zen_error *err)
{
	DIR *dir = opendir(DIRECTORY);
	int fd = dir ? open_or_make(dir) : -1, error = errno;

	if (dir)
		closedir(dir);
	if (fd < 0)
		return zen_fail(
			err, ZEN_ESYSTEM,
			":once cannot open its lock file (%s); it needs a writable " DIRECTORY
			" that it can list, and free file descriptors",
			strerror(error));
	own->token = lseek(fd, ++owners->tokens, SEEK_SET);
	own->file = zen_descriptor_keep(fd);
	own->thread = pthread_self();
	own->next = owners->first;
	own->link = &owners->first;
	if (owners->first)
		owners->first->link = &own->next;
	owners->first = own;
	return ZEN_OK;
}

static struct flock byte_at(off_t offset)
{
	return (struct flock){ .l_type = F_WRLCK, .l_start = offset, .l_len = 1 };
}

/* Returns 0, or an errno: EAGAIN if another holds it. */
static int lock_byte(const struct zen_ownership *own, off_t offset)
{
	struct flock byte = byte_at(offset);

	if (fcntl(own->file.fd, F_OFD_SETLK, &byte) == 0)
		return 0;
	return errno == EACCES ? EAGAIN : errno;
}

static bool is_locked(const struct zen_ownership *own, off_t offset)
{
	struct flock byte = byte_at(offset);

	return fcntl(own->file.fd, F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
}

static bool is_lost(const struct zen_losses *losses, off_t offset)
{
	for (size_t i = 0; i < losses->nr; i++)
		if (losses->offsets[i] == offset)
			return true;
	return false;
}

static enum zen_status add_loss(struct zen_losses *losses, off_t offset, struct zen_error *err)
{
	off_t *grown = realloc(losses->offsets, (losses->nr + 1) * sizeof(*grown));

	if (!grown)
		return zen_fail_nomem(err);
	losses->offsets = grown;
	grown[losses->nr++] = offset;
	return ZEN_OK;
}

/*
 * The kernel does not say who holds such a lock. So where the job has no name, a winner also locks
 * a byte that stands for its own process, and a loser looks at that.
 */
enum zen_status zen_ownership_take(struct zen_ownership *own, struct zen_owners *owners,
				   struct zen_losses *losses, const struct zen_request *request,
				   struct zen_bitmap *domains, struct zen_error *err)
{
	enum zen_status status = own->link ? ZEN_OK : open_file(own, owners, err);
	struct zen_bitmap won = { 0 };
	pid_t process = getpid();
	uint64_t hash;
	bool named = hash_job(owners, &hash);
	off_t base = (off_t)(hash_event(hash, request) >> 2);
	off_t mine = (off_t)(zen_hash((uint64_t)base, &process, sizeof(process)) >> 2);

	zen_bitmap_for_each(domain, domains) {
		int error;

		if (status || is_lost(losses, base + domain))
			continue;
		error = lock_byte(own, base + domain);
		if (!error) {
			zen_bitmap_set(&won, domain);
			own->held = true;
			if (!named)
				lock_byte(own, mine + domain);
		} else if (error == EAGAIN) {
			status = add_loss(losses, base + domain, err);
			if (!named && !is_locked(own, mine + domain))
				own->causes |= ZEN_OWNER_FOREIGN;
		} else {
			status = zen_fail(err, ZEN_ESYSTEM,
					  ":once cannot lock its file in " DIRECTORY ": %s",
					  strerror(error));
		}
	}
	*domains = won;
	return status;
}

static bool is_ours(const struct zen_ownership *own)
{
	return zen_descriptor_is_ours(&own->file) && lseek(own->file.fd, 0, SEEK_CUR) == own->token;
}

static void unlist(struct zen_ownership *own)
{
	*own->link = own->next;
	if (own->next)
		own->next->link = own->link;
	own->link = NULL;
	own->held = false;
}

void zen_ownership_release(struct zen_ownership *own)
{
	struct stat st;
	bool ours;

	if (!own->link)
		return;
	ours = is_ours(own);
	if (own->held && (!ours || (fstat(own->file.fd, &st) == 0 && !st.st_nlink)))
		own->causes |= ZEN_OWNER_REMOVED;
	if (ours) {
		/* A child that is about to exec may still share the description. */
		fcntl(own->file.fd, F_OFD_SETLK, &(struct flock){ .l_type = F_UNLCK });
		close(own->file.fd);
	}
	unlist(own);
}

void zen_owners_end_thread(struct zen_owners *owners)
{
	for (struct zen_ownership *own = owners->first; own; own = own->next) {
		if (pthread_equal(own->thread, pthread_self())) {
			own->causes |= ZEN_OWNER_ENDED;
			zen_ownership_release(own);
		}
	}
}

void zen_owners_forget(struct zen_owners *owners)
{
	for (struct zen_ownership *own = owners->first; own; own = own->next) {
		if (is_ours(own))
			close(own->file.fd);
		unlist(own);
	}
}
