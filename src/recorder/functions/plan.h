/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the node's symbol server (src/symbols) tells the preloaded library: where an ELF object's
 * traps go, and how to run the instruction that each one covers. Both ends are of the same build.
 *
 * A client connects to the abstract socket that PLAN_VARIABLE names, sends one request and reads
 * one reply. Each end checks the other's user, as a plan is code that the program will run.
 */
#ifndef ZEN_RECORDER_FUNCTIONS_PLAN_H
#define ZEN_RECORDER_FUNCTIONS_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLAN_VARIABLE "PAPI_AMD_UNCORE_SYMBOLS"
#define PLAN_NONE UINT32_MAX
#define PLAN_TEXT_MAX 1024
#define INSTRUCTION_MAX 15
#define INT3 0xcc

/* An instruction, in a form that can run at another address. */
struct insn {
	uint16_t checksum; /* of the original, by insn_checksum() */
	uint8_t first;	   /* the original's first byte, which the trap covers */
	uint8_t length;	   /* the original's; 0 if it cannot be moved */
	bool is_call;	   /* then code[] is a jump, to run after pushing the return address */
	uint8_t code_length;
	uint8_t relative_at; /* where code[] has 32 bits relative to the original's end, or 0 */
	uint8_t code[INSTRUCTION_MAX];
};

/* Takes the first byte from @insn, so that a trap at @original makes no difference. */
static inline uint16_t insn_checksum(const struct insn *insn, const uint8_t *original)
{
	uint16_t sum = insn->first;

	for (unsigned i = 1; i < insn->length; i++)
		sum = (uint16_t)(sum * 251 + original[i]);
	return sum;
}

enum site_role {
	SITE_ENTRY = 1 << 0,
	SITE_RETURN = 1 << 1,
	SITE_CATCH = 1 << 2,

	/* These come with the body. */
	SITE_JUMPS_OUT = 1 << 3, /* it may end elsewhere than at its SITE_RETURNs */
	SITE_PART = 1 << 4,	 /* of a function that the compiler split */
	SITE_PARALLEL = 1 << 5,	 /* the body of an OpenMP construct */
	SITE_MAIN = 1 << 6,
	SITE_UNSAFE = 1 << 7, /* it must be let go before it runs */
};

struct site {
	uint32_t offset; /* in the text */
	struct insn insn;
};

/* Most functions never run, so only a first call, in any process, has the rest decoded. */
struct body {
	uint32_t roles, nr_returns, nr_after_calls;
	struct site
		sites[]; /* the returns, then what follows each call; then the function's name */
};

static inline const char *body_name(const struct body *body)
{
	return (const char *)&body->sites[body->nr_returns + body->nr_after_calls];
}

struct plan_function {
	struct site entry;
	_Atomic uint32_t body;	 /* offset in the plan, or 0 */
	_Atomic uint32_t number; /* of its name in the recorder's table, once it has run anywhere */
	bool named;		 /* by a pattern: it has a body, and stays whatever it costs */
	bool is_catch;		 /* __cxa_begin_catch(), which is trapped but not counted */
};

/* Memory that the server shares with all the processes. The bodies follow the functions. */
struct plan {
	uint64_t text_address, text_size; /* of the executable segment, as linked */
	uint64_t lowest_address;	  /* of any segment */
	uint32_t nr_functions;
	bool takes_return_traps;	  /* where its calls return to */
	_Atomic bool abandoned;		  /* a process of this executable has stopped counting */
	struct plan_function functions[]; /* in order of offset */
};

static inline const struct body *plan_body(const struct plan *plan, uint32_t index)
{
	uint32_t offset = plan->functions[index].body;

	return offset ? (const struct body *)((const char *)plan + offset) : NULL;
}

enum request_kind {
	/* From the library. */
	REQUEST_PLAN,	     /* for the file that is passed */
	REQUEST_OWN_PLAN,    /* the same for the library itself, whose functions get no traps */
	REQUEST_BODY,	     /* for the function whose index is the offset */
	REQUEST_INSN,	     /* the instruction at an offset */
	REQUEST_RETURN_INSN, /* the same, if it follows a call */
	REQUEST_STARTED,     /* a program, the object, has the plans that it starts with */
	REQUEST_WARN,	     /* the text is for the user */

	/* From run, which keeps its connection between the two. */
	REQUEST_JOIN,  /* the first rank passes its standard error */
	REQUEST_LEAVE, /* a reply for each warning that no rank has had, then one with no text */
};

struct request {
	enum request_kind kind;
	uint32_t object, offset;
	char text[PLAN_TEXT_MAX];
};

struct reply {
	uint32_t object; /* the same for the same file; the plan is passed */
	struct insn insn;
	char text[PLAN_TEXT_MAX]; /* for a plan: why the process must have no traps */
};

#endif
