// SPDX-License-Identifier: BSD-3-Clause
/*
 * One name for each quantity, whatever the generation. The encodings are perf's (see the other
 * tables) but for these: Zen 1's L3 events and channel count are LIKWID 5.5.1's, and the Zen 2-3
 * split into reads and writes is the one in DCPerf's scripts. The weights are the exact sizes of a
 * transfer; perf's own scale factors for Zen 1 to 3 are rounded, by up to 1.7%.
 *
 * Zen 4's DRAM events take the umasks for both sockets, which perf has only from Zen 5 on. On an
 * EPYC 9754, 0xffe gave exactly 0x7fe plus 0xbfe (github.com/lcebaman/miniprof at 8a2dd365,
 * src/nodemon.c). Nobody has reported that of its DMA events.
 */
#include "events/tables.h"

#define NO_SPLIT \
	"AMD publishes only the total for Zen 2 and 3, not its split into reads and writes."
#define OTHER_DIE "it is not published whether the other I/O die of a socket is local or remote."

/* clang-format off */
const struct zen_portable zen_portables[] = {
	{ .quantity = ZEN_L3_ACCESSES, .name = "L3_ACCESSES", .unit = ZEN_UNIT_ACCESSES,
	  .text = "Look-ups in the L3 cache.",
	  .formula = {
		{ .generations = ZEN_1, .kind = ZEN_L3, .weight = 1,
		  .run = { { .event = 0x01, .mask = 0x80, .count = 1 } } },
		{ .generations = ZEN_FROM(ZEN_2), .kind = ZEN_L3, .weight = 1,
		  .run = { { .event = 0x04, .mask = 0xff, .count = 1 } } },
	} },

	{ .quantity = ZEN_L3_MISSES, .name = "L3_MISSES", .unit = ZEN_UNIT_MISSES,
	  .text = "Look-ups in the L3 cache that miss. Upgrades to ownership count too, and "
		  "another cache may serve a miss, so this times 64 is not DRAM traffic.",
	  .formula = {
		{ .generations = ZEN_1, .kind = ZEN_L3, .weight = 1,
		  .run = { { .event = 0x06, .mask = 0x01, .count = 1 } } },
		{ .generations = ZEN_FROM(ZEN_2), .kind = ZEN_L3, .weight = 1,
		  .run = { { .event = 0x04, .mask = 0x01, .count = 1 } } },
	} },

	{ .quantity = ZEN_L3_MISS_LATENCY_CYCLES, .name = "L3_MISS_LATENCY_CYCLES", .unit = ZEN_UNIT_CYCLES,
	  .text = "Summed latency of L3 misses, in core clocks. "
		  "Divide by L3_MISS_LATENCY_REQUESTS for the mean.",
	  .formula = {
		{ .generations = ZEN_2 | ZEN_3, .kind = ZEN_L3, .weight = 16,
		  .run = { { .event = 0x90, .mask = 0x00, .count = 1 } } },
	} },

	{ .quantity = ZEN_L3_MISS_LATENCY_NS, .name = "L3_MISS_LATENCY_NS", .unit = ZEN_UNIT_NS,
	  .text = "Summed latency of a sample of L3 misses. "
		  "Divide by L3_MISS_LATENCY_REQUESTS for the mean.",
	  .formula = {
		{ .generations = ZEN_FROM(ZEN_4), .kind = ZEN_L3, .weight = 10,
		  .run = { { .event = 0xac, .mask = 0x3f, .count = 1 } } },
	} },

	{ .quantity = ZEN_L3_MISS_LATENCY_REQUESTS, .name = "L3_MISS_LATENCY_REQUESTS", .unit = ZEN_UNIT_REQUESTS,
	  .text = "The L3 misses whose latency is summed; from Zen 4 on, only a sample of them.",
	  .formula = {
		{ .generations = ZEN_2, .kind = ZEN_L3, .weight = 1,
		  .run = { { .event = 0x9a, .mask = 0x3f, .count = 1 } },
		  .unconfirmed = "perf and LIKWID disagree on Zen 2's umask, and this is perf's." },
		{ .generations = ZEN_3, .kind = ZEN_L3, .weight = 1,
		  .run = { { .event = 0x9a, .mask = 0xff, .count = 1 } } },
		{ .generations = ZEN_FROM(ZEN_4), .kind = ZEN_L3, .weight = 1,
		  .run = { { .event = 0xad, .mask = 0x3f, .count = 1 } } },
	} },

	{ .quantity = ZEN_DRAM_BYTES, .name = "DRAM_BYTES", .unit = ZEN_UNIT_BYTES,
	  .part = ZEN_PART_CHANNEL,
	  .text = "Bytes read from and written to DRAM.",
	  .formula = {
		{ .generations = ZEN_FROM(ZEN_4), .kind = ZEN_UMC, .weight = 64,
		  .run = { { .event = 0x0a, .mask = ZEN_UMC_BOTH, .count = 1 } } },
		{ .generations = ZEN_1, .kind = ZEN_DF, .weight = 64, .threadripper = true,
		  .run = { { .event = 0x07, .mask = 0x38, .count = 2 } } },
		{ .generations = ZEN_2 | ZEN_3, .kind = ZEN_DF, .weight = 64, .threadripper = true,
		  .run = { { .event = 0x07, .mask = 0x38, .count = 8 } } },
		{ .generations = ZEN_4 | ZEN_5, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x1f, .mask = ZEN_DF_ALL_READS, .count = 12 },
			   { .event = 0x1f, .mask = ZEN_DF_ALL_WRITES, .count = 12 } } },
		{ .generations = ZEN_6, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x1f, .mask = ZEN_DF_ALL_READS, .count = 16 },
			   { .event = 0x1f, .mask = ZEN_DF_ALL_WRITES, .count = 16 } } },
	} },

	{ .quantity = ZEN_DRAM_READ_BYTES, .name = "DRAM_READ_BYTES", .unit = ZEN_UNIT_BYTES,
	  .part = ZEN_PART_CHANNEL,
	  .text = "Bytes read from DRAM.",
	  .formula = {
		{ .generations = ZEN_FROM(ZEN_4), .kind = ZEN_UMC, .weight = 64,
		  .run = { { .event = 0x0a, .mask = ZEN_UMC_READS, .count = 1 } } },
		{ .generations = ZEN_2 | ZEN_3, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x07, .mask = 0x30, .count = 8 } },
		  .unconfirmed = NO_SPLIT },
		{ .generations = ZEN_4 | ZEN_5, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x1f, .mask = ZEN_DF_ALL_READS, .count = 12 } } },
		{ .generations = ZEN_6, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x1f, .mask = ZEN_DF_ALL_READS, .count = 16 } } },
	} },

	{ .quantity = ZEN_DRAM_WRITE_BYTES, .name = "DRAM_WRITE_BYTES", .unit = ZEN_UNIT_BYTES,
	  .part = ZEN_PART_CHANNEL,
	  .text = "Bytes written to DRAM.",
	  .formula = {
		{ .generations = ZEN_FROM(ZEN_4), .kind = ZEN_UMC, .weight = 64,
		  .run = { { .event = 0x0a, .mask = ZEN_UMC_WRITES, .count = 1 } } },
		{ .generations = ZEN_2 | ZEN_3, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x07, .mask = 0x08, .count = 8 } },
		  .unconfirmed = NO_SPLIT },
		{ .generations = ZEN_4 | ZEN_5, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x1f, .mask = ZEN_DF_ALL_WRITES, .count = 12 } } },
		{ .generations = ZEN_6, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x1f, .mask = ZEN_DF_ALL_WRITES, .count = 16 } } },
	} },

	{ .quantity = ZEN_DRAM_LOCAL_BYTES, .name = "DRAM_LOCAL_BYTES", .unit = ZEN_UNIT_BYTES,
	  .part = ZEN_PART_CHANNEL,
	  .text = "Bytes read from and written to DRAM by the socket that holds it.",
	  .formula = {
		{ .generations = ZEN_4, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x1f, .mask = ZEN_DF_LOCAL_READS, .count = 12 },
			   { .event = 0x1f, .mask = ZEN_DF_LOCAL_WRITES, .count = 12 } } },
		{ .generations = ZEN_6, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x1f, .mask = ZEN_DF_LOCAL_READS, .count = 16 },
			   { .event = 0x1f, .mask = ZEN_DF_LOCAL_WRITES, .count = 16 } },
		  .unconfirmed = OTHER_DIE },
	} },

	{ .quantity = ZEN_DRAM_REMOTE_BYTES, .name = "DRAM_REMOTE_BYTES", .unit = ZEN_UNIT_BYTES,
	  .part = ZEN_PART_CHANNEL,
	  .text = "Bytes read from and written to DRAM by the socket that does not hold it.",
	  .formula = {
		{ .generations = ZEN_4, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x1f, .mask = ZEN_DF_REMOTE_READS, .count = 12 },
			   { .event = 0x1f, .mask = ZEN_DF_REMOTE_WRITES, .count = 12 } } },
		{ .generations = ZEN_6, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x1f, .mask = ZEN_DF_REMOTE_READS, .count = 16 },
			   { .event = 0x1f, .mask = ZEN_DF_REMOTE_WRITES, .count = 16 } },
		  .unconfirmed = OTHER_DIE },
	} },

	{ .quantity = ZEN_LINK_OUT_BYTES, .name = "LINK_OUT_BYTES", .unit = ZEN_UNIT_BYTES,
	  .part = ZEN_PART_LINK,
	  .text = "Bytes of data sent to the other socket.",
	  .formula = {
		{ .generations = ZEN_2 | ZEN_3, .kind = ZEN_DF, .weight = 32,
		  .run = { { .event = 0x7c7, .mask = 0x02, .count = 4 } } },
		{ .generations = ZEN_4, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0xb5f, .mask = 0xf3e, .count = 8 } } },
		{ .generations = ZEN_5, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0xd5f, .mask = 0xf3e, .count = 6 } } },
		{ .generations = ZEN_6, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0xe1f, .mask = 0xf3e, .count = 3 } } },
	} },

	{ .quantity = ZEN_LINK_IN_BYTES, .name = "LINK_IN_BYTES", .unit = ZEN_UNIT_BYTES,
	  .part = ZEN_PART_LINK,
	  .text = "Bytes of data received from the other socket.",
	  .formula = {
		{ .generations = ZEN_5, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0xd5f, .mask = 0xf3f, .count = 6 } } },
	} },

	{ .quantity = ZEN_DMA_READ_BYTES, .name = "DMA_READ_BYTES", .unit = ZEN_UNIT_BYTES,
	  .text = "Bytes that I/O devices read from memory.",
	  .formula = {
		{ .generations = ZEN_4, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x81f, .mask = ZEN_DF_LOCAL_READS, .count = 4 },
			   { .event = 0x81f, .mask = ZEN_DF_REMOTE_READS, .count = 4 } } },
		{ .generations = ZEN_5, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x81f, .mask = ZEN_DF_ALL_READS, .count = 8 } } },
		{ .generations = ZEN_6, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x89f, .mask = ZEN_DF_ALL_READS, .count = 4 } } },
	} },

	{ .quantity = ZEN_DMA_WRITE_BYTES, .name = "DMA_WRITE_BYTES", .unit = ZEN_UNIT_BYTES,
	  .text = "Bytes that I/O devices write to memory.",
	  .formula = {
		{ .generations = ZEN_4, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x81f, .mask = ZEN_DF_LOCAL_WRITES, .count = 4 },
			   { .event = 0x81f, .mask = ZEN_DF_REMOTE_WRITES, .count = 4 } } },
		{ .generations = ZEN_5, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x81f, .mask = ZEN_DF_ALL_WRITES, .count = 8 } } },
		{ .generations = ZEN_6, .kind = ZEN_DF, .weight = 64,
		  .run = { { .event = 0x89f, .mask = ZEN_DF_ALL_WRITES, .count = 4 } } },
	} },
	{ 0 },
};
/* clang-format on */
