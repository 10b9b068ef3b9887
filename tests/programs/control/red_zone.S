// A leaf function keeps values in the 128 bytes below the stack pointer, and has no register to spare.
#include "assembly.inc"

function kernel
        set_up
        occupy_registers
        .irp slot, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
        mov qword ptr [rsp - 8 * \slot], \slot
        .endr
1:      add [rsp - 8], rdi              // loads 8, stores 8
        add [rsp - 128], rdi            // loads 8, stores 8
        test dil, 1
        jz 2f
        addsd xmm0, xmm1                // with the next, 1 instruction and 1 fp64
        addsd xmm0, xmm1
2:      repeat_from 1b
        .irp slot, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
        rol rax, 5
        add rax, [rsp - 8 * \slot]
        .endr
        return_registers
end_function kernel
