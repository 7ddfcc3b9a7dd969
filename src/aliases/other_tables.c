// SPDX-License-Identifier: BSD-3-Clause
/*
 * The metrics are those of Linux's tools/perf/pmu-events/arch/x86/amdzenN/recommended.json; the
 * other names are from LIKWID 5.5.1, and the libpfm4 in PAPI 7.3.0 with our raw events added. Of
 * LIKWID's fabric events for Zen 5, those are here whose blocks perf has too.
 */
#include "aliases/other_names.h"

#define ZEN_1_TO_3 (ZEN_1 | ZEN_2 | ZEN_3)

#define IN_BYTES "Ours is a count of bytes, which stat and report also give as a rate."
#define NOT_OUR_MISSES \
	"That is a different counter from amd_l3:::L3_MISSES, the look-ups that miss."
#define NOT_OUR_ACCESSES "That is a different counter from amd_l3:::L3_ACCESSES, the tag look-ups."
#define OTHER_UMASK(theirs, perfs) \
	"That is a different counter: LIKWID has umask " theirs ", and we have perf's " perfs "."
#define NEAREST(event) "; the nearest single event is " event ", for requests from both sockets"

/* clang-format off */
#define METRIC(theirs_, generations_, ...) \
	{ .tool = PERF_METRIC, .theirs = theirs_, .generations = (generations_), __VA_ARGS__ }
#define RATIO(theirs, generations, above, below) \
	METRIC(theirs, generations, .note = "divide " above " by " below)
#define SUM(theirs, generations, bytes, series, more) \
	METRIC(theirs, generations, .note = "take " #bytes " x the sum over N of " series more)
#define ZEN4_SUMS(where) \
	SUM("dram_read_data_for_" where "_processor", ZEN_4, 64, \
	    where "_processor_read_data_beats_csN", NEAREST("DRAM_READ_BYTES")), \
	SUM("dram_write_data_for_" where "_processor", ZEN_4, 64, \
	    where "_processor_write_data_beats_csN", NEAREST("DRAM_WRITE_BYTES")), \
	SUM(where "_socket_upstream_dma_read_data", ZEN_4, 64, \
	    where "_socket_upstream_read_beats_iomN", NEAREST("DMA_READ_BYTES")), \
	SUM(where "_socket_upstream_dma_write_data", ZEN_4, 64, \
	    where "_socket_upstream_write_beats_iomN", NEAREST("DMA_WRITE_BYTES")), \
	SUM(where "_socket_inbound_data_to_cpu", ZEN_4, 32, \
	    where "_socket_inf0_inbound_data_beats_ccmN", ", and of the same with inf1"), \
	SUM(where "_socket_outbound_data_from_cpu", ZEN_4, 64, \
	    where "_socket_inf0_outbound_data_beats_ccmN", ", and of the same with inf1")
#define ZEN5_SUMS(where) \
	SUM("dram_write_bandwidth_for_" where "_socket", ZEN_5, 64, \
	    where "_socket_write_data_beats_dram_N", NEAREST("DRAM_WRITE_BYTES")), \
	SUM("upstream_dma_read_bandwidth_for_" where "_socket", ZEN_5, 64, \
	    where "_socket_upstream_read_data_beats_io_N", NEAREST("DMA_READ_BYTES")), \
	SUM("upstream_dma_write_bandwidth_for_" where "_socket", ZEN_5, 64, \
	    where "_socket_upstream_write_data_beats_io_N", NEAREST("DMA_WRITE_BYTES")), \
	SUM("core_inbound_data_bandwidth_for_" where "_socket", ZEN_5, 32, \
	    where "_socket_inbound_data_beats_cfi_N", ""), \
	SUM("core_outbound_data_bandwidth_for_" where "_socket", ZEN_5, 64, \
	    where "_socket_outbound_data_beats_cfi_N", "")
#define ZEN6_SUMS(where) \
	SUM("df_dram_data_bw.rd_" where, ZEN_6, 64, "data_beats_cs_N.rd_" where, NEAREST("DRAM_READ_BYTES")), \
	SUM("df_dram_data_bw.wr_" where, ZEN_6, 64, "data_beats_cs_N.wr_" where, NEAREST("DRAM_WRITE_BYTES")), \
	SUM("df_io_data_bw.rd_" where, ZEN_6, 64, "data_beats_iom_N.rd_" where, NEAREST("DMA_READ_BYTES")), \
	SUM("df_io_data_bw.wr_" where, ZEN_6, 64, "data_beats_iom_N.wr_" where, NEAREST("DMA_WRITE_BYTES")), \
	SUM("df_cpu_data_bw.in_" where, ZEN_6, 32, "data_beats_ccm_N.rd_" where, ""), \
	SUM("df_cpu_data_bw.out_" where, ZEN_6, 64, "data_beats_ccm_N.wr_" where, "")

#define PFM(theirs_, generations_, ...) \
	{ .tool = LIBPFM4, .theirs = theirs_, .generations = (generations_), __VA_ARGS__ }
#define PFM_SAMPLED(theirs, source) \
	PFM("UNC_L3_SAMPLED_LATENCY" theirs, ZEN_6, .ours = "l3_xi_sampled_latency." source), \
	PFM("UNC_L3_SAMPLED_LATENCY_REQUESTS" theirs, ZEN_6, .ours = "l3_xi_sampled_latency_requests." source)

#define LIK(theirs_, generations_, ...) \
	{ .tool = LIKWID, .theirs = theirs_, .generations = (generations_), __VA_ARGS__ }
#define LIK_SAMPLED(theirs, source, difference) \
	LIK("L3_XI_SAMPLED_LATENCY_" theirs, ZEN_4 | ZEN_5, \
	    .ours = "l3_xi_sampled_latency." source, .note = (difference)), \
	LIK("L3_XI_SAMPLED_LATENCY_REQUESTS_" theirs, ZEN_4 | ZEN_5, \
	    .ours = "l3_xi_sampled_latency_requests." source, .note = (difference))
#define LIK_UMC(theirs, event, difference) \
	LIK(theirs "_RD", ZEN_4 | ZEN_5, .ours = event ".rd", .note = (difference)), \
	LIK(theirs "_WR", ZEN_4 | ZEN_5, .ours = event ".wr", .note = (difference)), \
	LIK(theirs "_ANY", ZEN_4 | ZEN_5, .ours = event ".all", .note = (difference))
#define LIK_ZEN4(WHERE, where, their_dma_reads, dma_reads) \
	LIK("DRAM_READS_" WHERE "_CHANNEL_#", ZEN_4, .ours = where "_processor_read_data_beats_cs#", .count = 12), \
	LIK("DRAM_WRITES_" WHERE "_CHANNEL_#", ZEN_4, .ours = where "_processor_write_data_beats_cs#", .count = 12), \
	LIK("DRAM_DMA_READS_" WHERE "_#", ZEN_4, .ours = where "_socket_upstream_read_beats_iom#", .count = 4, \
	    .note = OTHER_UMASK(their_dma_reads ", as for its writes", dma_reads)), \
	LIK("DRAM_DMA_WRITES_" WHERE "_#", ZEN_4, .ours = where "_socket_upstream_write_beats_iom#", .count = 4), \
	LIK(WHERE "_INBOUND_DATA_#", ZEN_4, .ours = where "_socket_inf0_inbound_data_beats_ccm#", .step = 2, .count = 8), \
	LIK(WHERE "_INBOUND_DATA_#", ZEN_4, .ours = where "_socket_inf1_inbound_data_beats_ccm#", .first = 1, .step = 2, .count = 8), \
	LIK(WHERE "_OUTBOUND_DATA_#", ZEN_4, .ours = where "_socket_inf0_outbound_data_beats_ccm#", .step = 2, .count = 8), \
	LIK(WHERE "_OUTBOUND_DATA_#", ZEN_4, .ours = where "_socket_inf1_outbound_data_beats_ccm#", .first = 1, .step = 2, .count = 8)
#define LIK_ZEN5(WHERE, where) \
	LIK("DATA_BW_UMC#_" WHERE "_WRITE", ZEN_5, .ours = where "_socket_write_data_beats_dram_#", .count = 12), \
	LIK("DATA_BW_IOM#_IOHUBM#_" WHERE "_READ", ZEN_5, .ours = where "_socket_upstream_read_data_beats_io_#", .count = 8), \
	LIK("DATA_BW_IOM#_IOHUBM#_" WHERE "_WRITE", ZEN_5, .ours = where "_socket_upstream_write_data_beats_io_#", .count = 8), \
	LIK("DATA_BW_CCM#_SINGLE_CCD_" WHERE "_READ", ZEN_5, .ours = where "_socket_inbound_data_beats_cfi_#", .count = 8), \
	LIK("DATA_BW_CCM#_SINGLE_CCD_" WHERE "_WRITE", ZEN_5, .ours = where "_socket_outbound_data_beats_cfi_#", .count = 8), \
	LIK("DATA_BW_CCM#_" WHERE "_READ", ZEN_5, .ours = where "_socket_inbound_data_beats_cfi_#", .count = 8, .our_first = 8), \
	LIK("DATA_BW_CCM#_" WHERE "_WRITE", ZEN_5, .ours = where "_socket_outbound_data_beats_cfi_#", .count = 8, .our_first = 8)

const struct other_name other_names[] = {
	METRIC("l3_cache_accesses", ZEN_FROM(ZEN_4), .ours = "L3_ACCESSES"),
	RATIO("l3_read_miss_latency", ZEN_1, "16 x xi_sys_fill_latency", "xi_ccx_sdp_req1.all_l3_miss_req_typs"),
	RATIO("l3_read_miss_latency", ZEN_2 | ZEN_3, "L3_MISS_LATENCY_CYCLES", "L3_MISS_LATENCY_REQUESTS"),
	RATIO("l3_read_miss_latency", ZEN_FROM(ZEN_4), "L3_MISS_LATENCY_NS", "L3_MISS_LATENCY_REQUESTS"),
	RATIO("l3_read_miss_latency_for_local_dram", ZEN_FROM(ZEN_4),
	      "10 x l3_xi_sampled_latency.dram_near", "l3_xi_sampled_latency_requests.dram_near"),
	RATIO("l3_read_miss_latency_for_remote_dram", ZEN_FROM(ZEN_4),
	      "10 x l3_xi_sampled_latency.dram_far", "l3_xi_sampled_latency_requests.dram_far"),
	METRIC("nps1_die_to_dram", ZEN_1, .ours = "DRAM_BYTES",
	       .note = "Those are different counters: a Zen 1 die has two channels, and perf adds up Rome's eight."),
	METRIC("nps1_die_to_dram", ZEN_2 | ZEN_3, .ours = "DRAM_BYTES", .note = IN_BYTES),
	METRIC("all_remote_links_outbound", ZEN_2 | ZEN_3, .ours = "LINK_OUT_BYTES",
	       .note = IN_BYTES " perf rounds the size of a beat, and reads 1.7% lower."),
	METRIC("umc_mem_bandwidth", ZEN_FROM(ZEN_4), .ours = "DRAM_BYTES", .via = "umc", .note = IN_BYTES),
	METRIC("umc_mem_read_bandwidth", ZEN_FROM(ZEN_4), .ours = "DRAM_READ_BYTES", .via = "umc", .note = IN_BYTES),
	METRIC("umc_mem_write_bandwidth", ZEN_FROM(ZEN_4), .ours = "DRAM_WRITE_BYTES", .via = "umc", .note = IN_BYTES),
	RATIO("umc_data_bus_utilization", ZEN_FROM(ZEN_4), "umc_data_slot_clks.all", "2 x umc_mem_clk"),
	RATIO("umc_cas_cmd_read_ratio", ZEN_FROM(ZEN_4), "umc_cas_cmd.rd", "umc_cas_cmd.all"),
	RATIO("umc_cas_cmd_write_ratio", ZEN_FROM(ZEN_4), "umc_cas_cmd.wr", "umc_cas_cmd.all"),
	RATIO("umc_cas_cmd_rate", ZEN_FROM(ZEN_4), "1000 x umc_cas_cmd.all", "umc_mem_clk"),
	RATIO("umc_activate_cmd_rate", ZEN_FROM(ZEN_4), "1000 x umc_act_cmd.all", "umc_mem_clk"),
	RATIO("umc_precharge_cmd_rate", ZEN_FROM(ZEN_4), "1000 x umc_pchg_cmd.all", "umc_mem_clk"),
	ZEN4_SUMS("local"),
	ZEN4_SUMS("remote"),
	METRIC("local_socket_outbound_data_from_all_links", ZEN_4, .ours = "LINK_OUT_BYTES", .note = IN_BYTES),
	METRIC("dram_read_bandwidth_for_local_or_remote_socket", ZEN_5, .ours = "DRAM_READ_BYTES", .via = "df", .note = IN_BYTES),
	METRIC("dram_write_bandwidth_for_local_or_remote_socket", ZEN_5, .ours = "DRAM_WRITE_BYTES", .via = "df", .note = IN_BYTES),
	ZEN5_SUMS("local"),
	ZEN5_SUMS("remote"),
	METRIC("cross_socket_inbound_data_bandwidth_for_local_socket", ZEN_5, .ours = "LINK_IN_BYTES", .note = IN_BYTES),
	METRIC("cross_socket_outbound_data_bandwidth_for_local_socket", ZEN_5, .ours = "LINK_OUT_BYTES", .note = IN_BYTES),
	RATIO("df_fclk", ZEN_6, "pie_general.fclk", "the number of fabrics and the time"),
	ZEN6_SUMS("local"),
	ZEN6_SUMS("remote"),
	METRIC("df_link_data_bw.out_local", ZEN_6, .ours = "LINK_OUT_BYTES", .note = IN_BYTES),

	PFM("UNC_L3_REQUESTS:ALL", ZEN_FROM(ZEN_3), .ours = "L3_ACCESSES"),
	PFM("UNC_L3_REQUESTS:L3_MISS", ZEN_FROM(ZEN_3), .ours = "L3_MISSES"),
	PFM("UNC_L3_REQUESTS:L3_HIT", ZEN_FROM(ZEN_4), .ours = "l3_lookup_state.l3_hit"),
	PFM("UNC_L3_REQUESTS", ZEN_FROM(ZEN_3), .ours = "L3_ACCESSES"),
	PFM("UNC_L3_MISS_LATENCY", ZEN_3, .ours = "xi_sys_fill_latency",
	    .note = "amd_l3:::L3_MISS_LATENCY_CYCLES is 16 times that."),
	PFM("UNC_L3_MISSES:ALL", ZEN_3, .ours = "L3_MISS_LATENCY_REQUESTS", .note = NOT_OUR_MISSES),
	PFM("UNC_L3_MISSES", ZEN_3, .ours = "L3_MISS_LATENCY_REQUESTS", .note = NOT_OUR_MISSES),
	PFM_SAMPLED(":DRAM_NEAR", "dram_near"),
	PFM_SAMPLED(":DRAM_FAR", "dram_far"),
	PFM_SAMPLED(":NEAR_CACHE", "near_cache"),
	PFM_SAMPLED(":FAR_CACHE", "far_cache"),
	PFM_SAMPLED(":NEAR_EXT_MEM", "ext_near"),
	PFM_SAMPLED(":FAR_EXT_MEM", "ext_far"),
	PFM_SAMPLED(":ALL", "all"),
	PFM_SAMPLED("", "all"),
	PFM("L3_RAW", ZEN_FROM(ZEN_1), .ours = "amd_l3:::RAW"),
	PFM("DF_RAW", ZEN_FROM(ZEN_1), .ours = "amd_df:::RAW"),

	LIK("L3_ACCESS", ZEN_1, .ours = "L3_ACCESSES"),
	LIK("L3_MISS", ZEN_1, .ours = "L3_MISSES"),
	LIK("L3_ACCESS", ZEN_2, .ours = "l3_request_g1.caching_l3_cache_accesses", .note = NOT_OUR_ACCESSES),
	LIK("L3_MISS", ZEN_2, .ours = "l3_comb_clstr_state.request_miss", .note = NOT_OUR_MISSES),
	LIK("L3_CACHE_REQ", ZEN_2, .ours = "L3_ACCESSES"),
	LIK("L3_MISS_LAT", ZEN_2, .ours = "xi_sys_fill_latency"),
	LIK("L3_MISS_REQ", ZEN_2, .ours = "L3_MISS_LATENCY_REQUESTS", .note = OTHER_UMASK("0x1f", "0x3f")),
	LIK("L3_ACCESS_ALL_TYPES", ZEN_3, .ours = "L3_ACCESSES"),
	LIK("L3_ACCESS_MISS", ZEN_3, .ours = "L3_MISSES"),
	LIK("L3_ACCESS_HIT", ZEN_3, .ours = "amd_l3:::RAW:event=0x4:umask=0xfe"),
	LIK("L3_LOOKUP_STATE_ALL_TYPES", ZEN_4 | ZEN_5, .ours = "L3_ACCESSES"),
	LIK("L3_LOOKUP_STATE_MISS", ZEN_4 | ZEN_5, .ours = "L3_MISSES"),
	LIK("L3_LOOKUP_STATE_HIT", ZEN_4 | ZEN_5, .ours = "l3_lookup_state.l3_hit"),
	LIK_SAMPLED("DRAM_NEAR", "dram_near", NULL),
	LIK_SAMPLED("DRAM_FAR", "dram_far", NULL),
	LIK_SAMPLED("NEAR_CACHE_FAR_CACHE_NEAR", "near_cache", NULL),
	LIK_SAMPLED("NEAR_CACHE_FAR_CACHE_FAR", "far_cache", NULL),
	LIK_SAMPLED("EXT_NEAR", "ext_near", NULL),
	LIK_SAMPLED("EXT_FAR", "ext_far", NULL),
	LIK_SAMPLED("ANY", "all", OTHER_UMASK("0xff", "0x3f")),

	LIK("DRAM_CHANNEL_#", ZEN_1_TO_3, .ours = "dram_channel_data_controller_#", .count = 8),
	LIK("DATA_OUT_TO_REMOTE_#", ZEN_1, .count = 6,
	    .note = "only LIKWID has Zen 1's link events; give its encoding to amd_df:::RAW"),
	LIK("DATA_OUT_TO_REMOTE_#", ZEN_2, .count = 6,
	    .note = "use LINK_OUT_BYTES, which takes different counters: LIKWID repeats Zen 1's, two "
		    "of which perf has as Rome's DRAM channels 6 and 7"),
	LIK("DF_EVENT_REMOTE_#", ZEN_3, .ours = "remote_outbound_data_controller_#", .first = 1, .count = 3),
	LIK("DF_EVENT_REMOTE_5", ZEN_3, .ours = "remote_outbound_data_controller_3"),
	LIK_ZEN4("LOCAL", "local", "0x7ff", "0x7fe"),
	LIK_ZEN4("REMOTE", "remote", "0xbff", "0xbfe"),
	LIK("LOCAL_OUTBOUND_ALL_LINKS_#", ZEN_4, .ours = "local_socket_outbound_data_beats_link#", .count = 7),
	LIK("LOCAL_OUTBOUND_ALL_LINKS_7", ZEN_4, .ours = "local_socket_outbound_data_beats_link7",
	    .note = "That is a different counter: LIKWID has 0xd5f/0xf1f, and we have perf's 0xd1f/0xf3e."),
	LIK("DATA_BW_UMC#_ANY_READ", ZEN_5, .ours = "local_or_remote_socket_read_data_beats_dram_#", .count = 12),
	LIK_ZEN5("SAME_DIE", "local"),
	LIK_ZEN5("REMOTE_DIE", "remote"),
	LIK_ZEN5("ANY", "local_or_remote"),
	LIK("DATA_BW_CAKE_XGMI_#_INBOUND", ZEN_5, .ours = "local_socket_inbound_data_beats_link_#", .count = 6),
	LIK("DATA_BW_CAKE_XGMI_#_OUTBOUND", ZEN_5, .ours = "local_socket_outbound_data_beats_link_#", .count = 6),

	LIK("UMC_CLOCKTICKS", ZEN_4 | ZEN_5, .ours = "umc_mem_clk"),
	LIK_UMC("ACT_CMD", "umc_act_cmd", NULL),
	LIK_UMC("PCHG_CMD", "umc_pchg_cmd", NULL),
	LIK_UMC("CAS_CMD", "umc_cas_cmd", NULL),
	LIK_UMC("DATASLOT_CLOCKTICKS", "umc_data_slot_clks",
		"That is a different counter: LIKWID has event 0x12, and we have perf's 0x14."),
	{ 0 },
};
/* clang-format on */
