// SPDX-License-Identifier: BSD-3-Clause
#include "symbols/decode.h"

#include <Zydis/Zydis.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "util/util.h"

#define OPCODE_RET 0xc3
#define OPCODE_JMP 0xe9
#define OPCODE_ESCAPE 0x0f
#define OPCODE_JCC 0x80 /* after the escape, with the condition in the low four bits */
#define OPCODE_MOV_EAX 0xb8
#define MODRM_CALL_TO_JMP 0x30 /* FF /2 becomes FF /4 */
#define MODRM_RAX 0xc0
#define REGISTER_RSP 4
#define LONGEST_CALL 8
#define SYSCALL_REACH 8 /* instructions, from loading a system call's number to making it */

typedef ZydisDecodedInstruction instruction;

static bool decode(const struct text *text, size_t offset, size_t end, instruction *in)
{
	static ZydisDecoder decoder;
	static bool ready;

	if (!ready)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ready = true;
	return offset < end && end <= text->size &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, text->bytes + offset,
							  end - offset, in));
}

static bool is_direct_branch(const instruction *in)
{
	return in->raw.imm[0].is_relative;
}

static bool is_rip_relative(const instruction *in)
{
	return in->attributes & ZYDIS_ATTRIB_HAS_MODRM && !in->raw.modrm.mod &&
	       in->raw.modrm.rm == 5 && in->raw.disp.size == 32;
}

static bool ends_flow(const instruction *in)
{
	return in->meta.category == ZYDIS_CATEGORY_RET || in->mnemonic == ZYDIS_MNEMONIC_JMP ||
	       in->mnemonic == ZYDIS_MNEMONIC_UD2 || in->mnemonic == ZYDIS_MNEMONIC_HLT ||
	       in->mnemonic == ZYDIS_MNEMONIC_INT3;
}

enum {
	UNSEEN,
	START,
	INSIDE
};

/* Offsets are from the function's start. */
struct walk {
	const struct text *text;
	size_t start, size;
	struct flow *flow;
	uint8_t *seen;
	uint32_t *pending;
	size_t nr_pending;
};

static const char *follow_branch(struct walk *w, const instruction *in, size_t next)
{
	size_t target = next + (size_t)in->raw.imm[0].value.s;
	bool inside = is_direct_branch(in) && target < w->size;

	if (in->meta.category == ZYDIS_CATEGORY_CALL)
		return inside && target ? "it calls into its own body" : NULL;
	if (!inside)
		w->flow->jumps_out = true;
	else if (!target)
		return "its first instruction is the head of a loop, so calls cannot be told from iterations";
	else
		w->pending[w->nr_pending++] = (uint32_t)target;
	return NULL;
}

/* Decodes from @at until the flow ends, or joins what has been seen. */
static const char *follow(struct walk *w, size_t at)
{
	const char *const overlap = "its instructions overlap";
	const char *fault = NULL;
	instruction in = { 0 };

	for (; at < w->size && w->seen[at] == UNSEEN; at += in.length) {
		size_t next, operand;

		if (!decode(w->text, w->start + at, w->start + w->size, &in))
			return "its code cannot be decoded";
		next = at + in.length;
		w->seen[at] = START;
		for (size_t i = at + 1; i < next; i++) {
			if (w->seen[i] != UNSEEN)
				return overlap;
			w->seen[i] = INSIDE;
		}

		/* To take an address is usual: a label's, or the function's own. */
		operand = next + (size_t)in.raw.disp.value;
		if (is_rip_relative(&in) && operand < w->size && in.mnemonic != ZYDIS_MNEMONIC_LEA)
			return "it has data among its code";
		if (in.meta.category == ZYDIS_CATEGORY_CALL)
			w->flow->after_calls[w->flow->nr_after_calls++] =
				(uint32_t)(w->start + next);
		if (in.mnemonic == ZYDIS_MNEMONIC_RET && in.opcode == OPCODE_RET &&
		    in.operand_width == 64)
			w->flow->returns[w->flow->nr_returns++] = (uint32_t)(w->start + at);
		else if (in.meta.category == ZYDIS_CATEGORY_RET)
			fault = "it returns in a way of its own";
		else if (is_direct_branch(&in) || in.mnemonic == ZYDIS_MNEMONIC_JMP)
			fault = follow_branch(w, &in, next);
		if (fault || ends_flow(&in))
			return fault;

		/* After a call that never returns, the flow only seems to go on. */
		if (next == w->size && in.meta.category != ZYDIS_CATEGORY_CALL)
			w->flow->jumps_out = true;
	}
	return at < w->size && w->seen[at] == INSIDE ? overlap : NULL;
}

static uint32_t *new_offsets(size_t count)
{
	return or_die(reallocarray(NULL, count, sizeof(uint32_t)));
}

const char *decode_flow(const struct text *text, size_t start, size_t size, struct flow *flow)
{
	struct walk w = { .text = text, .start = start, .size = size, .flow = flow };
	const char *fault;

	*flow = (struct flow){ .returns = new_offsets(size), .after_calls = new_offsets(size) };
	w.seen = or_die(calloc(size, 1));
	w.pending = new_offsets(size);
	fault = follow(&w, 0);
	while (!fault && w.nr_pending)
		fault = follow(&w, w.pending[--w.nr_pending]);
	free(w.seen);
	free(w.pending);
	return fault;
}

void flow_free(struct flow *flow)
{
	free(flow->returns);
	free(flow->after_calls);
}

/* Writes a direct branch in its long form. loop, jrcxz and xbegin have none that will do. */
static bool widen_branch(struct insn *insn, const instruction *in)
{
	int32_t distance = (int32_t)in->raw.imm[0].value.s;
	bool short_jcc = in->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && in->opcode >> 4 == 7;
	uint8_t at = 0;

	if (insn->is_call || in->mnemonic == ZYDIS_MNEMONIC_JMP) {
		insn->code[at++] = OPCODE_JMP;
	} else if (short_jcc || in->opcode_map == ZYDIS_OPCODE_MAP_0F) {
		insn->code[at++] = OPCODE_ESCAPE;
		insn->code[at++] = OPCODE_JCC | (in->opcode & 0xf);
	} else {
		return false;
	}
	memcpy(insn->code + at, &distance, sizeof(distance));
	insn->relative_at = at;
	insn->code_length = at + sizeof(distance);
	return true;
}

/* The push that comes first would move an operand that is on the stack. */
static bool turn_call_into_jump(struct insn *insn, const instruction *in)
{
	insn->code[in->raw.modrm.offset] ^= MODRM_CALL_TO_JMP;
	return in->meta.branch_type == ZYDIS_BRANCH_TYPE_NEAR &&
	       !(in->attributes & ZYDIS_ATTRIB_HAS_SIB && in->raw.sib.base == REGISTER_RSP &&
		 !in->raw.rex.B);
}

struct insn decode_insn(const struct text *text, size_t offset)
{
	const struct insn none = { 0 };
	struct insn insn = { 0 };
	instruction in;

	if (!decode(text, offset, text->size, &in) ||
	    in.meta.category == ZYDIS_CATEGORY_INTERRUPT ||
	    in.meta.category == ZYDIS_CATEGORY_SYSCALL)
		return none;
	insn.first = text->bytes[offset];
	insn.length = insn.code_length = in.length;
	insn.checksum = insn_checksum(&insn, text->bytes + offset);
	insn.is_call = in.meta.category == ZYDIS_CATEGORY_CALL;
	memcpy(insn.code, text->bytes + offset, in.length);
	if (is_direct_branch(&in))
		return widen_branch(&insn, &in) ? insn : none;
	if (is_rip_relative(&in))
		insn.relative_at = in.raw.disp.offset;
	return !insn.is_call || turn_call_into_jump(&insn, &in) ? insn : none;
}

bool decode_follows_call(const struct text *text, size_t offset)
{
	instruction in;

	for (size_t length = 2; length <= LONGEST_CALL && length <= offset; length++)
		if (decode(text, offset - length, offset, &in) && in.length == length &&
		    in.meta.category == ZYDIS_CATEGORY_CALL)
			return true;
	return false;
}

static bool leads_to_syscall(const struct text *text, size_t offset)
{
	instruction in;

	for (int i = 0; i < SYSCALL_REACH && decode(text, offset, text->size, &in); i++) {
		if (in.mnemonic == ZYDIS_MNEMONIC_SYSCALL)
			return true;
		if (ends_flow(&in) || in.meta.category == ZYDIS_CATEGORY_CALL)
			break;
		offset += in.length;
	}
	return false;
}

/* Looks for mov $number to %eax or %rax, and then syscall. */
static bool makes_syscall(const struct text *text, uint32_t number)
{
	const uint8_t *end = text->bytes + text->size, *at = text->bytes;

	while (++at < end && (at = memchr(at, (int)number, (size_t)(end - at))))
		if ((at[-1] == OPCODE_MOV_EAX || at[-1] == MODRM_RAX) &&
		    at + sizeof(number) <= end && memcmp(at, &number, sizeof(number)) == 0 &&
		    leads_to_syscall(text, (size_t)(at - text->bytes) + sizeof(number)))
			return true;
	return false;
}

bool decode_handles_signals(const struct text *text)
{
	return makes_syscall(text, SYS_rt_sigaction) || makes_syscall(text, SYS_rt_sigprocmask);
}
