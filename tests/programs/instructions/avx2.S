// Fused multiply-adds at each width, and a broadcast, which loads one element only.
#include "assembly.inc"

function kernel
        set_up
1:      vbroadcastsd ymm3, qword ptr [rsi]      // loads 8
        vfmadd231pd ymm0, ymm3, ymm3            // 8 fp64
        vfnmadd213ps ymm4, ymm5, ymm5           // 16 fp32
        vfmsub231pd xmm6, xmm3, [rsi]           // loads 16; 4 fp64
        vfmadd231sd xmm7, xmm3, xmm3            // 2 fp64
        vaddpd ymm8, ymm3, [rsi]                // loads 32; 4 fp64, not fused
        vmovupd [rdx], ymm8                     // stores 32
        repeat_from 1b
        vzeroupper
        ret
end_function kernel
