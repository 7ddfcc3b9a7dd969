/* SPDX-License-Identifier: BSD-3-Clause */
/* A failure: its class, for programs, and its cause and remedy, for people. */
#ifndef ZEN_BASE_ERROR_H
#define ZEN_BASE_ERROR_H

/* What the core's functions return, unless their contract says otherwise. */
enum zen_status {
	ZEN_OK,
	ZEN_EUNKNOWN,	/* no event has this name */
	ZEN_EABSENT,	/* this processor or kernel cannot count it */
	ZEN_EQUALIFIER, /* unknown, repeated, out of range or without effect */
	ZEN_EMACHINE,	/* a file that describes the machine is missing or malformed */
	ZEN_EPERM,
	ZEN_EBUSY, /* the counters cannot be had */
	ZEN_ENOMEM,
	ZEN_ESYSTEM,
};

#define ZEN_ERROR_MAX 512

struct zen_error {
	enum zen_status status;
	char text[ZEN_ERROR_MAX]; /* one line, with no control characters */
};

/* Fills in @err. Callers normally use zen_fail(). */
void zen_error_set(struct zen_error *err, enum zen_status status, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Fills in @err and yields @code. A macro, so that analysers can see that it is not ZEN_OK. */
#define zen_fail(err, code, ...) (zen_error_set(err, code, __VA_ARGS__), (enum zen_status)(code))
#define zen_fail_nomem(err) zen_fail(err, ZEN_ENOMEM, "out of memory")

/* Repeats a recorded failure into @err, and returns its status. */
static inline enum zen_status zen_fail_as(struct zen_error *err, const struct zen_error *cause)
{
	*err = *cause;
	return cause->status;
}

#endif
