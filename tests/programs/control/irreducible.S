// A cycle with two entries is no natural loop. An even number of iterations does 2 FLOPs each.
#include "assembly.inc"

function kernel
        set_up
        test dil, 1
        jnz 2f
1:      addsd xmm0, xmm1
2:      addsd xmm0, xmm1
        repeat_from 1b
        ret
end_function kernel
