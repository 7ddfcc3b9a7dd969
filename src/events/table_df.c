// SPDX-License-Identifier: BSD-3-Clause
/*
 * perf's names for data-fabric events. The encodings are those of Linux's
 * tools/perf/pmu-events/arch/x86/amdzenN: 6.12 for Zen 1 to 4, commit 6867849aac96 for Zen 5, and
 * for Zen 6 a patch posted to linux-perf-users on 2026-10-12.
 *
 * perf repeats Rome's list for Zen 1, but a Zen 1 die has two channels, and LIKWID 5.5.1 has its
 * links where perf has channels 6 and 7. So Zen 1 gets channels 0 and 1, and nothing else.
 *
 * From Zen 4 on, umask bit 10 selects this socket, bit 11 the other, and bit 0 writes in place of
 * reads.
 */
#include "tables.h"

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
#define ZEN4_CORES(n, event) \
	{ "local_socket_inf" #n "_inbound_data_beats_ccm#", ZEN_4, { event, 0x7fe, 8 }, \
	  .text = TO_CORES("interface " #n " of core port #") LOCAL }, \
	{ "local_socket_inf" #n "_outbound_data_beats_ccm#", ZEN_4, { event, 0x7ff, 8 }, \
	  .text = FROM_CORES("interface " #n " of core port #") LOCAL }, \
	{ "remote_socket_inf" #n "_inbound_data_beats_ccm#", ZEN_4, { event, 0xbfe, 8 }, \
	  .text = TO_CORES("interface " #n " of core port #") REMOTE }, \
	{ "remote_socket_inf" #n "_outbound_data_beats_ccm#", ZEN_4, { event, 0xbff, 8 }, \
	  .text = FROM_CORES("interface " #n " of core port #") REMOTE }

#define ZEN5_BY_SOCKET(name, event, write, count, from, what) \
	{ "local_socket_" name, ZEN_5, { event, 0x7fe | (write), count }, what LOCAL, from }, \
	{ "remote_socket_" name, ZEN_5, { event, 0xbfe | (write), count }, what REMOTE, from }, \
	{ "local_or_remote_socket_" name, ZEN_5, { event, 0xffe | (write), count }, what EITHER, from }

#define ZEN6_BLOCK(name, event, count, from, read, write) \
	{ name ".rd_local",  ZEN_6, { event, 0x7fe, count }, read LOCAL, from }, \
	{ name ".wr_local",  ZEN_6, { event, 0x7ff, count }, write LOCAL, from }, \
	{ name ".rd_remote", ZEN_6, { event, 0xbfe, count }, read REMOTE, from }, \
	{ name ".wr_remote", ZEN_6, { event, 0xbff, count }, write REMOTE, from }, \
	{ name ".rd_all",    ZEN_6, { event, 0xffe, count }, read EITHER, from }, \
	{ name ".wr_all",    ZEN_6, { event, 0xfff, count }, write EITHER, from }

const struct zen_series zen_df_series[] = {
	{ "dram_channel_data_controller_#", ZEN_1, { 0x007, 0x38, 2 },
	  .text = "Reads and writes, of 64 bytes each, at DRAM channel # of each die." },
	{ "dram_channel_data_controller_#", ZEN_2 | ZEN_3, { 0x007, 0x38, 8 },
	  .text = "Reads and writes, of 64 bytes each, at DRAM channel #." },
	{ "remote_outbound_data_controller_#", ZEN_2 | ZEN_3, { 0x7c7, 0x02, 4 },
	  .text = "32-byte beats sent to the other socket over link #." },

	{ "local_processor_read_data_beats_cs#",    ZEN_4, { 0x01f, 0x7fe, 12 }, .text = DRAM_READ LOCAL },
	{ "local_processor_write_data_beats_cs#",   ZEN_4, { 0x01f, 0x7ff, 12 }, .text = DRAM_WRITE LOCAL },
	{ "remote_processor_read_data_beats_cs#",   ZEN_4, { 0x01f, 0xbfe, 12 }, .text = DRAM_READ REMOTE },
	{ "remote_processor_write_data_beats_cs#",  ZEN_4, { 0x01f, 0xbff, 12 }, .text = DRAM_WRITE REMOTE },
	{ "local_socket_upstream_read_beats_iom#",   ZEN_4, { 0x81f, 0x7fe, 4 }, .text = DMA_READ LOCAL },
	{ "local_socket_upstream_write_beats_iom#",  ZEN_4, { 0x81f, 0x7ff, 4 }, .text = DMA_WRITE LOCAL },
	{ "remote_socket_upstream_read_beats_iom#",  ZEN_4, { 0x81f, 0xbfe, 4 }, .text = DMA_READ REMOTE },
	{ "remote_socket_upstream_write_beats_iom#", ZEN_4, { 0x81f, 0xbff, 4 }, .text = DMA_WRITE REMOTE },
	ZEN4_CORES(0, 0x41e),
	ZEN4_CORES(1, 0x41f),
	{ "local_socket_outbound_data_beats_link#", ZEN_4, { 0xb5f, 0xf3e, 8 },
	  .text = "64-byte beats sent to the other socket over link #." },

	{ "local_or_remote_socket_read_data_beats_dram_#", ZEN_5, { 0x01f, 0xffe, 12 },
	  .text = DRAM_READ EITHER },
	ZEN5_BY_SOCKET("write_data_beats_dram_#",        0x01f, 1, 12, 0, DRAM_WRITE),
	ZEN5_BY_SOCKET("upstream_read_data_beats_io_#",  0x81f, 0, 8, 0, DMA_READ),
	ZEN5_BY_SOCKET("upstream_write_data_beats_io_#", 0x81f, 1, 8, 0, DMA_WRITE),
	ZEN5_BY_SOCKET("inbound_data_beats_cfi_#",       0x41e, 0, 8, 0, TO_CORES("core port #")),
	ZEN5_BY_SOCKET("inbound_data_beats_cfi_#",       0x41f, 0, 8, 8, TO_CORES("core port #")),
	ZEN5_BY_SOCKET("outbound_data_beats_cfi_#",      0x41e, 1, 8, 0, FROM_CORES("core port #")),
	ZEN5_BY_SOCKET("outbound_data_beats_cfi_#",      0x41f, 1, 8, 8, FROM_CORES("core port #")),
	{ "local_socket_inbound_data_beats_link_#", ZEN_5, { 0xd5f, 0xf3f, 6 },
	  .text = "64-byte beats received from the other socket over link #." },
	{ "local_socket_outbound_data_beats_link_#", ZEN_5, { 0xd5f, 0xf3e, 6 },
	  .text = "64-byte beats sent to the other socket over link #." },

	{ "pie_general.fclk", ZEN_6, { 0xc80, 0x01, 1 },
	  .text = "Ticks of the fabric clock, added up over the fabrics." },
	ZEN6_BLOCK("data_beats_cs_#",  0x01f, 16, 0, DRAM_READ, DRAM_WRITE),
	ZEN6_BLOCK("data_beats_ccm_#", 0x41e, 16, 0, TO_CORES("core port #"), FROM_CORES("core port #")),
	ZEN6_BLOCK("data_beats_iom_#", 0x8df, 3, 0, DMA_READ, DMA_WRITE),
	ZEN6_BLOCK("data_beats_iom_#", 0x89f, 1, 3, DMA_READ, DMA_WRITE),
	{ "data_beats_link_#.out_local", ZEN_6, { 0xe1f, 0xf3e, 3 },
	  .text = "64-byte beats sent to the other socket over link #." },
	{ 0 },
};
/* clang-format on */
