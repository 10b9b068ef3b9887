// The x87 stack: its arithmetic is in extended precision, whatever the size of the operand.
#include "assembly.inc"

function kernel
        set_up
        fld1
        fstp tbyte ptr [rdx]
        fldz
1:      fld tbyte ptr [rdx]             // loads 10
        fmul qword ptr [rsi]            // loads 8; 1 fp80
        fsqrt                           // 1 fp80, a division
        fst dword ptr [rdx + 64]        // stores 4
        faddp st(1), st                 // 1 fp80
        repeat_from 1b
        fstp qword ptr [rdx]
        movsd xmm0, [rdx]
        ret
end_function kernel
