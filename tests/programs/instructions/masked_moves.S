// AVX moves whose bytes depend on a mask in a vector register.
#include "assembly.inc"
#include "instructions/alternating_mask.inc"

function kernel
        set_up
        set_up_mask
1:      vmaskmovpd ymm3, ymm4, [rsi]    // loads 16
        vaddpd ymm0, ymm0, ymm3         // 4 fp64
        next_mask
        vmaskmovps [rdx], ymm4, ymm0    // stores 16
        repeat_from 1b
        vzeroupper
        ret
end_function kernel
