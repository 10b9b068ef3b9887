// Macros for the programs in x86-64 assembly. `kernel` gets its iterations in rdi and returns xmm0.
// The comments beside a loop's instructions give their work per iteration; where a branch or a mask
// alternates, its average.
.intel_syntax noprefix
.section .note.GNU-stack, "", @progbits

.data
.p2align 6
doubles: .rept 64
        .double 1.0
        .endr
floats: .rept 16
        .float 1.0
        .endr
buffer: .zero 512

.text

.macro function name
        .globl \name
        .type \name, @function
\name:  .cfi_startproc
.endm

.macro end_function name
        .cfi_endproc
        .size \name, . - \name
.endm

// Leaves 1.0 in each double of xmm1 and each float of xmm2, and zero in the rest: leftovers might be
// denormal, and slow. rsi and rdx point to `doubles` and `buffer`.
.macro set_up
        .irp n, 0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        xorps xmm\n, xmm\n
        .endr
        lea rsi, [rip + doubles]
        lea rdx, [rip + buffer]
        movapd xmm1, [rsi]
        movaps xmm2, [rip + floats]
.endm

// Two instructions.
.macro repeat_from label
        dec rdi
        jnz \label
.endm

// Between these two no general register is free: each has a value that goes into the result.
.macro occupy_registers
        .irp saved, rbx, rbp, r12, r13, r14, r15
        push \saved
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset \saved, 0
        .endr
        movabs rax, 0x9e3779b97f4a7c15
        .irp other, rbx, rcx, rdx, rsi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
        mov \other, rax
        rol rax, 5
        .endr
.endm

.macro return_registers
        .irp other, rbx, rcx, rdx, rsi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
        rol rax, 5
        add rax, \other
        .endr
        movq xmm1, rax
        xorpd xmm0, xmm1
        .irp saved, r15, r14, r13, r12, rbp, rbx
        pop \saved
        .cfi_adjust_cfa_offset -8
        .endr
        ret
.endm
