// Operands of each size and form, and three that name memory but move nothing.
#include "assembly.inc"

function kernel
        set_up
1:      movzx eax, byte ptr [rsi]       // loads 1
        cmp word ptr [rsi], 0           // loads 2
        movss xmm3, [rip + floats]      // loads 4
        addsd xmm0, [rsi]               // loads 8; 1 fp64
        mov rax, qword ptr fs:[0]       // loads 8
        movupd xmm4, [rsi + 8]          // loads 16
        add dword ptr [rip + buffer], 3 // loads 4, stores 4; the immediate follows the displacement
        mov [rdx + 8], rdi              // stores 8
        movups [rdx + 16], xmm4         // stores 16
        movntpd [rdx + 256], xmm4       // stores 16 past the caches
        lea rcx, [rsi + 8 * rdi]
        nop dword ptr [rax + rax]
        prefetcht0 [rsi]
        repeat_from 1b
        xorpd xmm0, [rdx]
        ret
end_function kernel
