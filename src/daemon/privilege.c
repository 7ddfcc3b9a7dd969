// SPDX-License-Identifier: BSD-3-Clause
#include "daemon/privilege.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <pwd.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "backend/perf.h"
#include "backend/protocol.h"

#ifndef CAP_PERFMON
#define CAP_PERFMON 38 /* Linux 5.8 */
#endif
#define PERFMON (UINT64_C(1) << CAP_PERFMON)
#define SYS_ADMIN (UINT64_C(1) << CAP_SYS_ADMIN)
#define NOBODY 65534

static uint64_t permitted(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = { { 0 } };

	syscall(SYS_capget, &header, data);
	return (uint64_t)data[1].permitted << 32 | data[0].permitted;
}

/* With nothing inheritable, nothing stays ambient. */
static bool set_capabilities(uint64_t allowed, uint64_t effective)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = {
		{ .permitted = (uint32_t)allowed, .effective = (uint32_t)effective },
		{ .permitted = (uint32_t)(allowed >> 32),
		  .effective = (uint32_t)(effective >> 32) },
	};

	return syscall(SYS_capset, &header, data) == 0;
}

/* A whole CPU's clock needs the same permission as an uncore counter, and no driver. */
bool zen_privilege_suffices(void)
{
	static const struct zen_config cpu_clock = { { PERF_COUNT_SW_CPU_CLOCK } };
	int fd = zen_perf_open(PERF_TYPE_SOFTWARE, &cpu_clock, sched_getcpu(), ZEN_PERF_LEADER, -1);

	if (fd >= 0)
		close(fd);
	return fd != -EACCES;
}

/* Without capabilities, root would still own most of the system's files. */
static bool leave_root(void)
{
	const struct passwd *user = getpwnam(ZEN_SERVICE_USER);
	uid_t uid = user ? user->pw_uid : NOBODY;
	gid_t gid = user ? user->pw_gid : NOBODY;

	return !prctl(PR_SET_KEEPCAPS, 1UL, 0UL, 0UL, 0UL) && !setgroups(0, NULL) &&
	       !setresgid(gid, gid, gid) && !setresuid(uid, uid, uid) &&
	       !prctl(PR_SET_KEEPCAPS, 0UL, 0UL, 0UL, 0UL);
}

enum zen_status zen_privilege_drop(const char **kept, struct zen_error *err)
{
	uint64_t held = permitted(), keep = held & PERFMON;

	/* This takes CAP_SETPCAP. Without that, no_new_privs makes the bounding set idle. */
	for (unsigned long capability = 0; capability < 64; capability++)
		prctl(PR_CAPBSET_DROP, capability, 0UL, 0UL, 0UL);
	if ((getuid() == 0 || geteuid() == 0) && !leave_root())
		return zen_fail(
			err, ZEN_EPERM,
			"cannot change from root to another user (%s); start it as " ZEN_SERVICE_USER,
			strerror(errno));

	/* Linux before 5.8, and Debian's above level 2, do not honour CAP_PERFMON. */
	if (held & SYS_ADMIN && set_capabilities(held, keep) && !zen_privilege_suffices())
		keep = SYS_ADMIN;
	if (!set_capabilities(keep, keep) || prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) ||
	    prctl(PR_SET_DUMPABLE, 0UL, 0UL, 0UL, 0UL))
		return zen_fail(err, ZEN_EPERM, "cannot give up privileges: %s", strerror(errno));
	if (keep)
		*kept = keep == PERFMON ? "CAP_PERFMON" : "CAP_SYS_ADMIN";
	else
		*kept = "no capability";
	return ZEN_OK;
}
