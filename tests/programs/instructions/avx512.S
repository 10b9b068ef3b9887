// Full-width AVX-512, with the registers above 15 and an embedded broadcast.
#include "assembly.inc"

function kernel
        set_up
        vmovupd zmm16, [rsi]
        vpxord zmm0, zmm0, zmm0
1:      vfmadd231pd zmm0, zmm16, zmm16                  // 16 fp64
        vaddps zmm17, zmm16, [rsi]                      // loads 64; 16 fp32
        vmulpd zmm18, zmm16, qword ptr [rsi]{1to8}      // loads 8; 8 fp64
        vmovupd [rdx], zmm18                            // stores 64
        repeat_from 1b
        vzeroupper
        ret
end_function kernel
