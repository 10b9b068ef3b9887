// Accesses whose addresses are not in plain sight, each in a function that walks 32 MiB, or 4. `kernel` calls the one
// whose number is the first option.
#include "assembly.inc"

.equ span, 32 << 20
.bss
.p2align 12
memory: .zero span + 4096
.data
.p2align 5
but_the_third: .quad -1, -1, 0, -1
first_two: .quad -1, -1, 0, 0
indices: .long 0, 8, 16, -8
.text

.macro walk name, step, access:vararg
function \name
1:      lea rsi, [rip + memory + 64]
        mov ecx, span / \step
2:      \access
        add rsi, \step
        dec ecx
        jnz 2b
        repeat_from 1b
        vzeroupper
        ret
end_function \name
.endm

// Three lines for its 24 bytes.
.macro gather
        vmovapd ymm6, [rip + but_the_third]
        vgatherdpd ymm3, [rsi + 8 * xmm7], ymm6
.endm

// Its 16 bytes end with one line, and the lanes that are off lie in the next.
.macro masked_store
        vmaskmovpd [rsi + 48], ymm5, ymm1
.endm

.macro streaming_stores
        vmovntpd [rsi], ymm1
        vmovntpd [rsi + 32], ymm1
.endm

walk gathers, 256, gather
walk masked, 128, masked_store
walk streams, 64, streaming_stores

function fills
        mov rdx, rdi
1:      lea rdi, [rip + memory]
        mov ecx, span / 64
        rep stosq
        call nothing                    // a thread cannot be moved in mid-repetition, but enters the trace here
        dec rdx
        jnz 1b
        ret
end_function fills

function nothing
        ret
end_function nothing

function kernel
        set_up
        vmovdqa xmm7, [rip + indices]
        vmovapd ymm5, [rip + first_two]
        mov rax, [rip + options]
        mov rax, [rax]
        cmp byte ptr [rax], '1'
        jb gathers
        je masked
        cmp byte ptr [rax], '2'
        je streams
        jmp fills
end_function kernel
