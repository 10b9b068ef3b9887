// Instructions on floating-point registers that are not FLOPs.
#include "assembly.inc"

function kernel
        set_up
1:      minsd xmm0, xmm1                // 1 minimum
        maxps xmm3, xmm2                // 4 maxima
        ucomisd xmm0, xmm1              // 1 comparison
        cmpltpd xmm4, xmm1              // 2 comparisons
        cvtsi2sd xmm5, rdi              // 1 conversion
        cvtdq2ps xmm6, xmm7             // 4 conversions
        xorpd xmm8, xmm1
        andps xmm9, xmm2
        movapd xmm10, xmm1
        shufpd xmm10, xmm10, 1
        paddq xmm11, xmm1
        imul rax, rdi
        repeat_from 1b
        movapd xmm0, xmm5
        ret
end_function kernel
