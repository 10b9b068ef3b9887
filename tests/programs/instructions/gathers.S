// A gather loads the elements that its mask selects, and clears the mask as it goes.
#include "assembly.inc"
#include "instructions/alternating_mask.inc"

function kernel
        set_up
        set_up_mask
        vpxor ymm7, ymm7, ymm7
1:      vmovapd ymm6, ymm4
        vgatherdpd ymm3, [rsi + 8 * xmm7], ymm6 // loads 16
        vpcmpeqd ymm6, ymm6, ymm6
        vgatherdps ymm8, [rsi + 4 * ymm7], ymm6 // loads 32
        vaddpd ymm0, ymm0, ymm3                 // 4 fp64
        next_mask
        repeat_from 1b
        vzeroupper
        ret
end_function kernel
