// SPDX-License-Identifier: BSD-3-Clause
#include "machine/processor.h"

#include <string.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "base/text.h"

#define CPUINFO "proc/cpuinfo"

/*
 * The first row that matches wins. The ranges are those of Linux's arch/x86/kernel/cpu/amd.c;
 * perf's mapfile has catch-all patterns that misplace some models. A fabric event is a code plus an
 * instance number, instances differ from chip to chip, and a wrong one counts something else
 * without an error. So only the products that AMD published fabric events for are servers here.
 */
/* clang-format off */
static const struct zen_model models[] = {
	{ .family = 0x17, .first = 0x01, .last = 0x01, .generation = ZEN_1, .server = "Naples" },
	{ .family = 0x17, .first = 0x31, .last = 0x31, .generation = ZEN_2, .server = "Rome" },
	{ .family = 0x19, .first = 0x01, .last = 0x01, .generation = ZEN_3, .server = "Milan" },
	{ .family = 0x19, .first = 0x30, .last = 0x30, .generation = ZEN_3, .server = "Trento",
	  .unconfirmed = "Trento's fabric is taken to be laid out like Milan's." },
	{ .family = 0x19, .first = 0x11, .last = 0x11, .generation = ZEN_4, .server = "Genoa" },
	{ .family = 0x19, .first = 0xa0, .last = 0xa0, .generation = ZEN_4, .server = "Bergamo" },
	{ .family = 0x1a, .first = 0x02, .last = 0x02, .generation = ZEN_5, .server = "Turin" },
	{ .family = 0x1a, .first = 0x11, .last = 0x11, .generation = ZEN_5, .server = "Turin dense" },
	{ .family = 0x1a, .first = 0x51, .last = 0x51, .generation = ZEN_6, .server = "Zen 6 EPYC" },

	/* MI300A */
	{ .family = 0x19, .first = 0x90, .last = 0x9f, .generation = ZEN_4, .no_bytes = true },

	{ .family = 0x17, .first = 0x00, .last = 0x2f, .generation = ZEN_1 },
	{ .family = 0x17, .first = 0x50, .last = 0x5f, .generation = ZEN_1 },
	{ .family = 0x17, .first = 0x30, .last = 0x4f, .generation = ZEN_2 },
	{ .family = 0x17, .first = 0x60, .last = 0x7f, .generation = ZEN_2 },
	{ .family = 0x17, .first = 0x90, .last = 0x91, .generation = ZEN_2 },
	{ .family = 0x17, .first = 0xa0, .last = 0xaf, .generation = ZEN_2 },
	{ .family = 0x19, .first = 0x00, .last = 0x0f, .generation = ZEN_3 },
	{ .family = 0x19, .first = 0x20, .last = 0x5f, .generation = ZEN_3 },
	{ .family = 0x19, .first = 0x10, .last = 0x1f, .generation = ZEN_4 },
	{ .family = 0x19, .first = 0x60, .last = 0xaf, .generation = ZEN_4 },
	{ .family = 0x1a, .first = 0x00, .last = 0x2f, .generation = ZEN_5 },
	{ .family = 0x1a, .first = 0x40, .last = 0x4f, .generation = ZEN_5 },
	{ .family = 0x1a, .first = 0x60, .last = 0x7f, .generation = ZEN_5 },
	{ .family = 0x1a, .first = 0xd0, .last = 0xd7, .generation = ZEN_5 },
	{ .family = 0x1a, .first = 0x50, .last = 0x5f, .generation = ZEN_6 },
	{ .family = 0x1a, .first = 0x80, .last = 0xaf, .generation = ZEN_6 },
	{ .family = 0x1a, .first = 0xc0, .last = 0xcf, .generation = ZEN_6 },
	{ .family = 0x1a, .first = 0xd8, .last = 0xef, .generation = ZEN_6 },
};
/* clang-format on */

static void look_up(struct zen_processor *p)
{
	struct zen_model *known = &p->known;

	for (const struct zen_model *m = models; m < models + ZEN_COUNT(models); m++) {
		if (m->family == p->family && m->first <= p->model && p->model <= m->last) {
			*known = *m;
			break;
		}
	}

	/* Only the name tells Ryzen and Threadripper from Naples and Rome, or Siena from Bergamo.
	 */
	known->threadripper = strstr(p->name, "Threadripper") != NULL;
	if (known->threadripper || strstr(p->name, "Ryzen"))
		known->server = NULL;

	if (known->threadripper) {
		known->unconfirmed = "a Threadripper is taken to have the fabric of an EPYC, with "
				     "its missing channels counting 0.";
	} else if (!known->server) {
		known->unconfirmed = "the channel events are published for EPYC only. On this part "
				     "some count nothing, or other traffic.";
	} else if (known->generation == ZEN_4 && strstr(p->name, "EPYC 8")) {
		known->server = "Siena";
		known->unconfirmed =
			"Siena has part of Bergamo's fabric; the rest is taken to count 0.";
	}
}

/* Copies the value of the first "@key : value" line in @cpuinfo. */
static bool find(const char *cpuinfo, const char *key, char *value, size_t size)
{
	size_t skip = strlen(key);

	for (const char *line = cpuinfo; *line; line += strspn(line, "\n")) {
		const char *end = strchrnul(line, '\n');

		if (strncmp(line, key, skip) == 0) {
			const char *at = line + skip + strspn(line + skip, " \t");

			if (*at == ':') {
				at += 1 + strspn(at + 1, " \t");
				snprintf(value, size, "%.*s", (int)(end - at), at);
				zen_trim(value);
				return true;
			}
		}
		line = end;
	}
	return false;
}

static bool find_number(const char *cpuinfo, const char *key, unsigned *number)
{
	char text[32];
	uint64_t value;

	if (!find(cpuinfo, key, text, sizeof(text)) || !zen_parse_number(text, &value))
		return false;
	*number = (unsigned)value;
	return value <= UINT16_MAX;
}

enum zen_status zen_processor_read(struct zen_processor *processor, const struct zen_sysfs *fs,
				   struct zen_error *err)
{
	char cpuinfo[1024]; /* the kernel formats only as many CPUs as this asks for */
	enum zen_status status = zen_sysfs_text(fs, cpuinfo, sizeof(cpuinfo), err, CPUINFO);
	bool numbered;

	*processor = (struct zen_processor){ 0 };
	if (status)
		return status;
	if (!strchr(cpuinfo, ':'))
		return zen_fail(err, ZEN_EMACHINE, "/" CPUINFO " describes no processor");

	find(cpuinfo, "vendor_id", processor->vendor, sizeof(processor->vendor));
	if (!find(cpuinfo, "model name", processor->name, sizeof(processor->name)))
		find(cpuinfo, "cpu", processor->name, sizeof(processor->name)); /* POWER */
	numbered = find_number(cpuinfo, "cpu family", &processor->family) &&
		   find_number(cpuinfo, "model", &processor->model);
	processor->amd = strcmp(processor->vendor, "AuthenticAMD") == 0 ||
			 strcmp(processor->vendor, "HygonGenuine") == 0;
	if (!processor->amd)
		return ZEN_OK;
	if (!numbered)
		return zen_fail(err, ZEN_EMACHINE, "/" CPUINFO " gives no family and model number");
	look_up(processor);
	return ZEN_OK;
}

bool zen_processor_has_flag(const struct zen_sysfs *fs, const char *flag)
{
	char cpuinfo[4096], flags[4096], *rest = flags;
	struct zen_error ignored;

	if (zen_sysfs_text(fs, cpuinfo, sizeof(cpuinfo), &ignored, CPUINFO) ||
	    !find(cpuinfo, "flags", flags, sizeof(flags)))
		return false;
	while (rest)
		if (strcmp(strsep(&rest, " "), flag) == 0)
			return true;
	return false;
}

const struct zen_model *zen_model_get(unsigned index)
{
	return index < ZEN_COUNT(models) ? &models[index] : NULL;
}

const struct zen_model *zen_model_server(unsigned number)
{
	for (const struct zen_model *m = models; m < models + ZEN_COUNT(models); m++)
		if (m->server && zen_model_number(m) == number)
			return m;
	return NULL;
}

unsigned zen_model_number(const struct zen_model *model)
{
	return (unsigned)__builtin_ffs((int)model->generation);
}

static bool replay_cpuid(const struct zen_sysfs *fs, uint32_t leaf, struct zen_cpuid *regs)
{
	uint32_t *reg[] = { &regs->eax, &regs->ebx, &regs->ecx, &regs->edx };
	char text[64], *rest = text;
	struct zen_error ignored;

	if (zen_sysfs_text(fs, text, sizeof(text), &ignored, "cpuid/%#x", leaf))
		return false;
	for (size_t i = 0; i < ZEN_COUNT(reg); i++) {
		uint64_t value;

		if (!rest || !zen_parse_number(strsep(&rest, " "), &value))
			return false;
		*reg[i] = (uint32_t)value;
	}
	return true;
}

bool zen_cpuid(const struct zen_sysfs *fs, uint32_t leaf, struct zen_cpuid *regs)
{
	if (fs->root)
		return replay_cpuid(fs, leaf, regs);
#if defined(__x86_64__) || defined(__i386__)
	return __get_cpuid(leaf, &regs->eax, &regs->ebx, &regs->ecx, &regs->edx);
#else
	return false;
#endif
}
