// One instruction whose bytes depend on rcx, and for a scan on the data too.
#include "assembly.inc"

function kernel
        set_up
        mov r8, rdi
        mov r9, rsi
1:      mov rsi, r9
        mov rdi, rdx
        mov ecx, r8d
        and ecx, 1
        shl ecx, 8
        rep movsb                       // 256 bytes or none: loads 128, stores 128
        mov rdi, rdx
        mov ecx, 5
        mov rax, r8
        rep stosq                       // stores 40
        mov rdi, r9
        mov ecx, 100
        mov al, 0x3f
        repne scasb                     // stops at the last byte of the first 1.0: loads 8
        dec r8
        jnz 1b
        add rcx, [rdx]
        cvtsi2sd xmm0, rcx
        ret
end_function kernel
