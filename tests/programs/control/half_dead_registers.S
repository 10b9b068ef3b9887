// Flags are live throughout, and rax, rdx and rsi look overwritten while their old values still matter. r8 is dead.
#include "assembly.inc"

function kernel
        set_up
        occupy_registers
        xor r9d, r9d
        stc
1:      mov ecx, edi
        movzx ecx, cl
        jrcxz 2f
        nop
2:      adc rbx, rdi
        mov al, bl                      // a part
        cmovo rdx, rbx                  // only sometimes
        lea r8, [rdi - 1]
        bsf rsi, r9                     // of zero: never
        addsd xmm0, xmm1
        add rbx, rax
        adc rbx, rdx
        lea rbx, [rbx + rsi]
        mov rdi, r8
        mov rcx, r8
        jrcxz 3f
        jmp 1b
3:      return_registers
end_function kernel
