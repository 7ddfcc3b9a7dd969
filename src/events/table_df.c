// SPDX-License-Identifier: BSD-3-Clause
/*
 * perf's names for data-fabric events. The encodings are those of Linux's
 * tools/perf/pmu-events/arch/x86/amdzenN: 6.12 for Zen 1 to 4, commit 6867849aac96 for Zen 5, and
 * for Zen 6 commits b70cace30c2f and d12263b565a1, as posted for review.
 *
 * perf repeats Rome's list for Zen 1, but a Zen 1 die has two channels, and LIKWID 5.5.1 has its
 * links where perf has channels 6 and 7. So Zen 1 gets channels 0 and 1, and nothing else.
 */
#include "events/tables.h"

#define LOCAL ", within this socket."
#define REMOTE ", involving the other socket."
#define EITHER ", for either socket."

#define DRAM_READ "64-byte beats read from DRAM channel #"
#define DRAM_WRITE "64-byte beats written to DRAM channel #"
#define DMA_READ "64-byte beats that devices read through I/O block #"
#define DMA_WRITE "64-byte beats that devices write through I/O block #"
#define TO_CORES(port) "32-byte beats sent to the cores through " port
#define FROM_CORES(port) "64-byte beats received from the cores through " port

/* clang-format off */
/* These macros end with the members that their rows share. */
#define ROW(name_, generation, mask_, text_, ...) \
	{ .name = name_, .generations = (generation), .run.mask = (mask_), .text = text_, __VA_ARGS__ }

#define ZEN4_CORES(n, ...) \
	ROW("local_socket_inf" #n "_inbound_data_beats_ccm#", ZEN_4, ZEN_DF_LOCAL_READS, \
	    TO_CORES("interface " #n " of core port #") LOCAL, __VA_ARGS__), \
	ROW("local_socket_inf" #n "_outbound_data_beats_ccm#", ZEN_4, ZEN_DF_LOCAL_WRITES, \
	    FROM_CORES("interface " #n " of core port #") LOCAL, __VA_ARGS__), \
	ROW("remote_socket_inf" #n "_inbound_data_beats_ccm#", ZEN_4, ZEN_DF_REMOTE_READS, \
	    TO_CORES("interface " #n " of core port #") REMOTE, __VA_ARGS__), \
	ROW("remote_socket_inf" #n "_outbound_data_beats_ccm#", ZEN_4, ZEN_DF_REMOTE_WRITES, \
	    FROM_CORES("interface " #n " of core port #") REMOTE, __VA_ARGS__)

#define ZEN5_BY_SOCKET(name, direction, what, ...) \
	ROW("local_socket_" name, ZEN_5, ZEN_DF_LOCAL_##direction, what LOCAL, __VA_ARGS__), \
	ROW("remote_socket_" name, ZEN_5, ZEN_DF_REMOTE_##direction, what REMOTE, __VA_ARGS__), \
	ROW("local_or_remote_socket_" name, ZEN_5, ZEN_DF_ALL_##direction, what EITHER, __VA_ARGS__)

#define ZEN6_BLOCK(name, read, write, ...) \
	ROW(name ".rd_local",  ZEN_6, ZEN_DF_LOCAL_READS,   read LOCAL, __VA_ARGS__), \
	ROW(name ".wr_local",  ZEN_6, ZEN_DF_LOCAL_WRITES,  write LOCAL, __VA_ARGS__), \
	ROW(name ".rd_remote", ZEN_6, ZEN_DF_REMOTE_READS,  read REMOTE, __VA_ARGS__), \
	ROW(name ".wr_remote", ZEN_6, ZEN_DF_REMOTE_WRITES, write REMOTE, __VA_ARGS__), \
	ROW(name ".rd_all",    ZEN_6, ZEN_DF_ALL_READS,     read EITHER, __VA_ARGS__), \
	ROW(name ".wr_all",    ZEN_6, ZEN_DF_ALL_WRITES,    write EITHER, __VA_ARGS__)

const struct zen_series zen_df_series[] = {
	{ .name = "dram_channel_data_controller_#", .generations = ZEN_1,
	  .run = { .event = 0x007, .mask = 0x38, .count = 2 },
	  .text = "Reads and writes, of 64 bytes each, at DRAM channel # of each die.",
	  .channel_of = ZEN_DRAM_BYTES },
	{ .name = "dram_channel_data_controller_#", .generations = ZEN_2 | ZEN_3,
	  .run = { .event = 0x007, .mask = 0x38, .count = 8 },
	  .text = "Reads and writes, of 64 bytes each, at DRAM channel #.",
	  .channel_of = ZEN_DRAM_BYTES },
	{ .name = "remote_outbound_data_controller_#", .generations = ZEN_2 | ZEN_3,
	  .run = { .event = 0x7c7, .mask = 0x02, .count = 4 },
	  .text = "32-byte beats sent to the other socket over link #." },

	{ .name = "local_processor_read_data_beats_cs#", .generations = ZEN_4,
	  .run = { .event = 0x01f, .mask = ZEN_DF_LOCAL_READS, .count = 12 },
	  .text = DRAM_READ LOCAL, .channel_of = ZEN_DRAM_READ_BYTES },
	{ .name = "local_processor_write_data_beats_cs#", .generations = ZEN_4,
	  .run = { .event = 0x01f, .mask = ZEN_DF_LOCAL_WRITES, .count = 12 },
	  .text = DRAM_WRITE LOCAL, .channel_of = ZEN_DRAM_WRITE_BYTES },
	{ .name = "remote_processor_read_data_beats_cs#", .generations = ZEN_4,
	  .run = { .event = 0x01f, .mask = ZEN_DF_REMOTE_READS, .count = 12 },
	  .text = DRAM_READ REMOTE, .channel_of = ZEN_DRAM_READ_BYTES },
	{ .name = "remote_processor_write_data_beats_cs#", .generations = ZEN_4,
	  .run = { .event = 0x01f, .mask = ZEN_DF_REMOTE_WRITES, .count = 12 },
	  .text = DRAM_WRITE REMOTE, .channel_of = ZEN_DRAM_WRITE_BYTES },
	{ .name = "local_socket_upstream_read_beats_iom#", .generations = ZEN_4,
	  .run = { .event = 0x81f, .mask = ZEN_DF_LOCAL_READS, .count = 4 },
	  .text = DMA_READ LOCAL },
	{ .name = "local_socket_upstream_write_beats_iom#", .generations = ZEN_4,
	  .run = { .event = 0x81f, .mask = ZEN_DF_LOCAL_WRITES, .count = 4 },
	  .text = DMA_WRITE LOCAL },
	{ .name = "remote_socket_upstream_read_beats_iom#", .generations = ZEN_4,
	  .run = { .event = 0x81f, .mask = ZEN_DF_REMOTE_READS, .count = 4 },
	  .text = DMA_READ REMOTE },
	{ .name = "remote_socket_upstream_write_beats_iom#", .generations = ZEN_4,
	  .run = { .event = 0x81f, .mask = ZEN_DF_REMOTE_WRITES, .count = 4 },
	  .text = DMA_WRITE REMOTE },
	ZEN4_CORES(0, .run.event = 0x41e, .run.count = 8),
	ZEN4_CORES(1, .run.event = 0x41f, .run.count = 8),
	{ .name = "local_socket_outbound_data_beats_link#", .generations = ZEN_4,
	  .run = { .event = 0xb5f, .mask = 0xf3e, .count = 8 },
	  .text = "64-byte beats sent to the other socket over link #." },

	{ .name = "local_or_remote_socket_read_data_beats_dram_#", .generations = ZEN_5,
	  .run = { .event = 0x01f, .mask = ZEN_DF_ALL_READS, .count = 12 },
	  .text = DRAM_READ EITHER, .channel_of = ZEN_DRAM_READ_BYTES },
	ZEN5_BY_SOCKET("write_data_beats_dram_#", WRITES, DRAM_WRITE,
		       .run.event = 0x01f, .run.count = 12, .channel_of = ZEN_DRAM_WRITE_BYTES),
	ZEN5_BY_SOCKET("upstream_read_data_beats_io_#", READS, DMA_READ,
		       .run.event = 0x81f, .run.count = 8),
	ZEN5_BY_SOCKET("upstream_write_data_beats_io_#", WRITES, DMA_WRITE,
		       .run.event = 0x81f, .run.count = 8),
	ZEN5_BY_SOCKET("inbound_data_beats_cfi_#", READS, TO_CORES("core port #"),
		       .run.event = 0x41e, .run.count = 8),
	ZEN5_BY_SOCKET("inbound_data_beats_cfi_#", READS, TO_CORES("core port #"),
		       .run.event = 0x41f, .run.count = 8, .first = 8),
	ZEN5_BY_SOCKET("outbound_data_beats_cfi_#", WRITES, FROM_CORES("core port #"),
		       .run.event = 0x41e, .run.count = 8),
	ZEN5_BY_SOCKET("outbound_data_beats_cfi_#", WRITES, FROM_CORES("core port #"),
		       .run.event = 0x41f, .run.count = 8, .first = 8),
	{ .name = "local_socket_inbound_data_beats_link_#", .generations = ZEN_5,
	  .run = { .event = 0xd5f, .mask = 0xf3f, .count = 6 },
	  .text = "64-byte beats received from the other socket over link #." },
	{ .name = "local_socket_outbound_data_beats_link_#", .generations = ZEN_5,
	  .run = { .event = 0xd5f, .mask = 0xf3e, .count = 6 },
	  .text = "64-byte beats sent to the other socket over link #." },

	{ .name = "pie_general.fclk", .generations = ZEN_6,
	  .run = { .event = 0xc80, .mask = 0x01, .count = 1 },
	  .text = "Ticks of the fabric clock, added up over the fabrics." },
	{ .name = "data_beats_cs_#.rd_local", .generations = ZEN_6,
	  .run = { .event = 0x01f, .mask = ZEN_DF_LOCAL_READS, .count = 16 },
	  .text = DRAM_READ LOCAL, .channel_of = ZEN_DRAM_READ_BYTES },
	{ .name = "data_beats_cs_#.wr_local", .generations = ZEN_6,
	  .run = { .event = 0x01f, .mask = ZEN_DF_LOCAL_WRITES, .count = 16 },
	  .text = DRAM_WRITE LOCAL, .channel_of = ZEN_DRAM_WRITE_BYTES },
	{ .name = "data_beats_cs_#.rd_remote", .generations = ZEN_6,
	  .run = { .event = 0x01f, .mask = ZEN_DF_REMOTE_READS, .count = 16 },
	  .text = DRAM_READ REMOTE, .channel_of = ZEN_DRAM_READ_BYTES },
	{ .name = "data_beats_cs_#.wr_remote", .generations = ZEN_6,
	  .run = { .event = 0x01f, .mask = ZEN_DF_REMOTE_WRITES, .count = 16 },
	  .text = DRAM_WRITE REMOTE, .channel_of = ZEN_DRAM_WRITE_BYTES },
	{ .name = "data_beats_cs_#.rd_all", .generations = ZEN_6,
	  .run = { .event = 0x01f, .mask = ZEN_DF_ALL_READS, .count = 16 },
	  .text = DRAM_READ EITHER, .channel_of = ZEN_DRAM_READ_BYTES },
	{ .name = "data_beats_cs_#.wr_all", .generations = ZEN_6,
	  .run = { .event = 0x01f, .mask = ZEN_DF_ALL_WRITES, .count = 16 },
	  .text = DRAM_WRITE EITHER, .channel_of = ZEN_DRAM_WRITE_BYTES },
	ZEN6_BLOCK("data_beats_ccm_#", TO_CORES("core port #"), FROM_CORES("core port #"),
		   .run.event = 0x41e, .run.count = 16),
	ZEN6_BLOCK("data_beats_iom_#", DMA_READ, DMA_WRITE, .run.event = 0x8df, .run.count = 3),
	ZEN6_BLOCK("data_beats_iom_#", DMA_READ, DMA_WRITE, .run.event = 0x89f, .run.count = 1, .first = 3),
	{ .name = "data_beats_link_#.out_local", .generations = ZEN_6,
	  .run = { .event = 0xe1f, .mask = 0xf3e, .count = 3 },
	  .text = "64-byte beats sent to the other socket over link #." },
	{ 0 },
};
/* clang-format on */
