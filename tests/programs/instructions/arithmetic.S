// Each kind of SSE arithmetic, in both precisions.
#include "assembly.inc"

function kernel
        set_up
1:      addsd xmm0, xmm1                // 1 fp64
        subsd xmm3, xmm1                // 1 fp64
        mulsd xmm4, xmm1                // 1 fp64
        divsd xmm5, xmm1                // 1 fp64, a division
        sqrtsd xmm6, xmm1               // 1 fp64, a division
        addpd xmm7, xmm1                // 2 fp64
        divpd xmm8, xmm1                // 2 fp64, divisions
        addsubpd xmm9, xmm1             // 2 fp64
        addss xmm10, xmm2               // 1 fp32
        mulps xmm11, xmm2               // 4 fp32
        sqrtps xmm12, xmm2              // 4 fp32, divisions
        haddps xmm13, xmm14             // 4 fp32
        repeat_from 1b
        ret
end_function kernel
