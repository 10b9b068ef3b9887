// Flags are set in one block and read two blocks later, and there is no register to spare. `jrcxz`
// branches without touching them, and has no long form.
#include "assembly.inc"

function kernel
        set_up
        occupy_registers
1:      mov ecx, edi
        and ecx, 1
        add rax, rbx
        jrcxz 2f
        addsd xmm0, xmm1                // with the other, 1 instruction and 1 fp64
2:      seto cl
        sets ch
        adc rdx, rcx
        mov ecx, edi
        and ecx, 1
        dec rdi
        jrcxz 3f
        addsd xmm0, xmm1
3:      jnz 1b
        return_registers
end_function kernel
