// Only active lanes count. The mask is the low bits of the counter, so over a multiple of 65,536
// iterations half of the lanes are active; the bits above the last lane must be ignored.
#include "assembly.inc"

function kernel
        set_up
        vmovupd zmm16, [rsi]
        vpxord zmm0, zmm0, zmm0
        vpxor ymm7, ymm7, ymm7
1:      kmovw k1, edi
        vfmadd231pd zmm0{k1}, zmm16, zmm16      // 8 fp64
        vaddps zmm17{k1}{z}, zmm16, zmm16       // 8 fp32
        vaddsd xmm3{k1}{z}, xmm1, xmm1          // with the next, 1 fp64
        vmulsd xmm4{k1}{z}, xmm1, xmm1
        vmovupd zmm18{k1}{z}, [rsi]             // loads 32
        vmovupd [rdx]{k1}, zmm18                // stores 32
        vgatherdpd zmm19{k1}, [rsi + 8 * ymm7]  // loads 32, and clears k1
        vaddpd zmm0{k1}, zmm0, zmm16            // nothing
        repeat_from 1b
        vzeroupper
        ret
end_function kernel
