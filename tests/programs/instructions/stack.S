// Pushes and pops move bytes though no operand says so.
#include "assembly.inc"

function kernel
        set_up
1:      push rdi                        // stores 8
        .cfi_adjust_cfa_offset 8
        push qword ptr [rsi]            // loads 8, stores 8
        .cfi_adjust_cfa_offset 8
        addsd xmm0, [rsp]               // loads 8; 1 fp64
        pop rax                         // loads 8
        .cfi_adjust_cfa_offset -8
        pop rdi                         // loads 8
        .cfi_adjust_cfa_offset -8
        repeat_from 1b
        ret
end_function kernel
