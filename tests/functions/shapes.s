# SPDX-License-Identifier: BSD-3-Clause
# Functions that no compiler would write, each of which returns a number. Those that start with
# s_ can be counted; those that start with u_ cannot. main() prints what each returns.

	.macro function name
	.pushsection .data.rel.ro, "aw"
	.quad \name
	.popsection
	.type \name, @function
\name:
	.endm

	.macro end name
	.size \name, . - \name
	.endm

	.section .data.rel.ro, "aw"
functions:

	.text
seven:	mov $7, %eax
	ret
	.type jumper, @function
jumper:	jmp seven
	end jumper

# Each kind of instruction that a trap may cover.
	function s_only_returns
	ret
	end s_only_returns

	function s_loads
	imul $3, number(%rip), %eax
	ret
	end s_loads

	function s_calls
	call 1f
	ret
	end s_calls
1:	lea s_calls + 5(%rip), %rax	# the return address must be the real one
	sub (%rsp), %rax
	ret

	function s_calls_by_pointer
	call *pointer(%rip)
	ret
	end s_calls_by_pointer

	function s_branches	# main() calls with the zero flag set
	jz 1f
	mov $1, %eax
	ret
1:	jnz seven
	mov $2, %eax
	ret
	end s_branches

	function s_jumps
	jmp seven
	end s_jumps

# The same where a function that jumps out returns to.
	function s_lands
	call jumper
	call jumper
	add number(%rip), %eax
	cmp %eax, %eax
	mov %eax, %edx
	call jumper
	jnz 1f
	add %edx, %eax
	call jumper
1:	ret
	end s_lands

# Registers, flags and the red zone, across both traps.
	function s_keeps_state
	movq $100, -128(%rsp)
	mov $20, %r11d
	movq %r11, %xmm15
	stc
	call s_only_returns
	movq %xmm15, %rax
	adc %r11, %rax
	add -128(%rsp), %rax
	ret
	end s_keeps_state

# Bytes that read as ret, but are data.
	function s_has_a_table
	lea 1f(%rip), %rax
	mov (%rax), %eax
	ret
1:	.byte 0xc3, 0xc3, 0xc3, 0xc3
	end s_has_a_table

	function u_reads_its_code
	movzbl 1f(%rip), %eax
1:	ret
	end u_reads_its_code

	function u_overlaps
	xor %eax, %eax
	jnz 1f + 1
1:	mov $0xc3c3c3c3, %eax
	ret
	end u_overlaps

	function u_calls_itself
	call 1f
1:	pop %rax
	movzbl (%rax), %eax
	ret
	end u_calls_itself

	function u_loops
	inc %eax
	cmp $100, %eax
	jb u_loops
	ret
	end u_loops

	function u_jrcxz
	jrcxz 1f
1:	ret
	end u_jrcxz

	function u_outer
	inc %eax
	function u_inner
	inc %eax
	ret
	end u_inner
	end u_outer

	.globl main
main:	push %rbx
	lea functions(%rip), %rbx
1:	xor %eax, %eax
	call *(%rbx)
	mov %eax, %esi
	lea format(%rip), %rdi
	xor %eax, %eax
	call printf@PLT
	add $8, %rbx
	cmpq $0, (%rbx)
	jne 1b
	pop %rbx
	xor %eax, %eax
	ret

	.section .data.rel.ro, "aw"
	.quad 0
	.data
pointer: .quad seven
number:	.long 11
format:	.string "%x\n"
	.section .note.GNU-stack, "", @progbits
