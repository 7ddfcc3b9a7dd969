// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's own arch/x86/events/amd/uncore.c, unmodified, with its accesses to the processor
 * sent to the model. Its headers come first, so that the macros below reach only the driver.
 */
#include <linux/cpu.h>
#include <linux/cpufeature.h>
#include <linux/cpumask.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include <asm/msr.h>
#include <asm/perf_event.h>

#include "model.h"

/* Control and counter registers alternate, from a base for each unit. */
static u64 access_msr(u32 msr, const u64 *value)
{
	static const u32 base[] = {
		[MODEL_L3] = 0xc0010230,
		[MODEL_DF] = 0xc0010240,
		[MODEL_UMC] = 0xc0010800,
	};
	enum model_unit unit = MODEL_L3;

	if (msr >= base[MODEL_DF])
		unit = msr >= base[MODEL_UMC] ? MODEL_UMC : MODEL_DF;
	return model_access(unit, (msr - base[unit]) / 2, msr % 2 == 0, value);
}

/* RDPMC's numbers: 6-9 are the fabric's, 10-15 the L3's, and from 16 the fabric's again. */
static u64 read_pmc(unsigned int number)
{
	if (number >= 10 && number < 16)
		return model_access(MODEL_L3, number - 10, false, NULL);
	return model_access(MODEL_DF, number < 10 ? number - 6 : number - 12, false, NULL);
}

static bool has_feature(int feature)
{
	if (feature == X86_FEATURE_PERFMON_V2)
		return model_processor.v2;
	return feature == X86_FEATURE_PERFCTR_NB || feature == X86_FEATURE_PERFCTR_LLC ||
	       feature == X86_FEATURE_TOPOEXT;
}

/* Leaf 0x80000022 EBX: the numbers of core, fabric and memory controller counters. */
static u32 counters_ebx(void)
{
	return 6 | model_processor.df_pmcs << 10 | model_counter_count(MODEL_UMC) << 16;
}

/* Older drivers take the fabric from leaf 0x8000001e, where QEMU has one for each L3. */
static inline void read_leaf(u32 leaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	cpuid(leaf, eax, ebx, ecx, edx);
	if (leaf == 0x8000001e)
		*ecx = model_domain(MODEL_DF, smp_processor_id());
}

#undef boot_cpu_has
#undef rdmsrl
#undef wrmsrl
#undef rdpmcl
#undef topology_die_id
#undef topology_amd_node_id
#define boot_cpu_has(feature) has_feature(feature)
#define rdmsrl(msr, value) ((value) = access_msr(msr, NULL))
#define wrmsrl(msr, value) access_msr(msr, &(u64){ value })
#define rdpmcl(number, value) ((value) = read_pmc(number))
#define cpuid(leaf, eax, ebx, ecx, edx) read_leaf(leaf, eax, ebx, ecx, edx)
#define topology_die_id(cpu) model_domain(MODEL_DF, cpu)
#define topology_amd_node_id(cpu) model_domain(MODEL_DF, cpu)

/* initcall_blacklist=, which stops the built-in driver, goes by name: use other entry points. */
#pragma push_macro("module_init")
#pragma push_macro("module_exit")
#undef module_init
#undef module_exit
#define module_init(function)
#define module_exit(function)
#include "uncore.c"
#pragma pop_macro("module_init")
#pragma pop_macro("module_exit")

static int __init model_init(void)
{
	int error = 0;

	if (model_processor.v2)
		error = model_set_perfmon_leaf(counters_ebx(), model_processor.umc_mask);
	if (!error)
		error = model_controls_init();
	if (error)
		return error;
	error = amd_uncore_init();
	if (error)
		model_controls_exit();
	return error;
}
module_init(model_init);

static void __exit model_exit(void)
{
	amd_uncore_exit();
	model_controls_exit();
}
module_exit(model_exit);
