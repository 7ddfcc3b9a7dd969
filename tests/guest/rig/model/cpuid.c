// SPDX-License-Identifier: GPL-2.0-only
/*
 * CPUID leaf 0x80000022, as a module of its own. QEMU answers that leaf with zeros, and its CPUID
 * cannot be made to fault, but it does emulate SVM. So each CPU carries on as the SVM guest of a
 * loop that intercepts CPUID and nothing else (AMD's manual 24593, chapter 15). There is no way
 * back, so this module cannot be unloaded.
 */
#include <linux/cpuhotplug.h>
#include <linux/gfp.h>
#include <linux/module.h>
#include <linux/objtool.h>

#include <asm/debugreg.h>
#include <asm/desc.h>
#include <asm/msr.h>
#include <asm/svm.h>

#include "model.h"

#define PERFMON_LEAF 0x80000022
#define PERFMON_V2 1
#define KERNEL_CODE 0xa9b
#define KERNEL_DATA 0xc93

struct host {
	struct vmcb vmcb;
	u8 save_area[PAGE_SIZE] __aligned(PAGE_SIZE);
	u8 page_table[PAGE_SIZE]; /* the top level; the one in use belongs to a process */
	u64 vmcb_address;
};

static u32 leaf_ebx, leaf_ecx;

/* Returns in the guest. The loop needs no stack, so its RSP, which an exit restores, is host. */
static noinline void become_guest(struct host *host)
{
	asm volatile("	clgi\n"
		     "	lea 4f(%%rip), %%rax\n"
		     "	mov %%rax, %c[rip](%[host])\n"
		     "	mov %%rsp, %c[rsp](%[host])\n"
		     "	mov %[host], %%rsp\n"
		     "	mov %[page_table], %%cr3\n"
		     "1:	mov %c[vmcb](%%rsp), %%rax\n"
		     "	vmrun\n"
		     "	mov %c[rax](%%rsp), %%eax\n"
		     "	cmp %[leaf], %%eax\n"
		     "	je 2f\n"
		     "	cpuid\n"
		     "	jmp 3f\n"
		     "2:	mov %[eax], %%eax\n"
		     "	mov %[ebx], %%ebx\n"
		     "	mov %[ecx], %%ecx\n"
		     "	xor %%edx, %%edx\n"
		     "3:	mov %%rax, %c[rax](%%rsp)\n"
		     "	addq $2, %c[rip](%%rsp)\n"
		     "	jmp 1b\n"
		     "4:"
		     :
		     : [host] "r"(host), [page_table] "r"(__pa(host->page_table)),
		       [vmcb] "i"(offsetof(struct host, vmcb_address)),
		       [rip] "i"(offsetof(struct host, vmcb.save.rip)),
		       [rsp] "i"(offsetof(struct host, vmcb.save.rsp)),
		       [rax] "i"(offsetof(struct host, vmcb.save.rax)), [leaf] "i"(PERFMON_LEAF),
		       [eax] "i"(PERFMON_V2), [ebx] "m"(leaf_ebx), [ecx] "m"(leaf_ecx)
		     : "rax", "cc", "memory");
}
STACK_FRAME_NON_STANDARD(become_guest);

/* What VMRUN loads. It leaves FS, GS, TR and the system call registers alone. */
static void save_this_cpu(struct vmcb_save_area *save)
{
	struct desc_ptr gdt, idt;

	native_store_gdt(&gdt);
	store_idt(&idt);
	save->gdtr = (struct vmcb_seg){ .limit = gdt.size, .base = gdt.address };
	save->idtr = (struct vmcb_seg){ .limit = idt.size, .base = idt.address };
	save->cs = (struct vmcb_seg){ __KERNEL_CS, KERNEL_CODE, U32_MAX };
	save->ss = (struct vmcb_seg){ __KERNEL_DS, KERNEL_DATA, U32_MAX };
	save->cr0 = native_read_cr0();
	save->cr3 = __native_read_cr3();
	save->cr4 = native_read_cr4();
	save->dr6 = native_get_debugreg(6);
	save->dr7 = native_get_debugreg(7);
	save->rflags = native_save_fl();
	rdmsrl(MSR_EFER, save->efer);
}

/* Runs on each CPU, and again when one comes back online, since that resets it. */
static int intercept_cpuid(unsigned int cpu)
{
	struct host *host = alloc_pages_exact(sizeof(*host), GFP_KERNEL | __GFP_ZERO);
	u64 efer;

	if (!host)
		return -ENOMEM;
	host->vmcb_address = __pa(&host->vmcb);
	host->vmcb.control.asid = 1;
	__set_bit(INTERCEPT_VMRUN, (unsigned long *)host->vmcb.control.intercepts);
	__set_bit(INTERCEPT_CPUID, (unsigned long *)host->vmcb.control.intercepts);

	local_irq_disable();
	rdmsrl(MSR_EFER, efer);
	wrmsrl(MSR_EFER, efer | EFER_SVME);
	wrmsrl(MSR_VM_HSAVE_PA, __pa(host->save_area));
	memcpy(host->page_table, __va(read_cr3_pa()), PAGE_SIZE);
	save_this_cpu(&host->vmcb.save);
	become_guest(host);
	local_irq_enable();
	return 0;
}

int model_set_perfmon_leaf(u32 ebx, u32 ecx)
{
	static int state;

	leaf_ebx = ebx;
	leaf_ecx = ecx;
	if (state <= 0)
		state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "model/cpuid", intercept_cpuid,
					  NULL);
	return min(state, 0);
}
EXPORT_SYMBOL_GPL(model_set_perfmon_leaf);

MODULE_DESCRIPTION("The CPUID leaf of a Zen 4's counters, for tests");
MODULE_LICENSE("GPL");
