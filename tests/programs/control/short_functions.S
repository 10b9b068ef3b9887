// Functions shorter than a jump, with no padding between them. Each call stores 8 and each return loads 8.
#include "assembly.inc"

function kernel
        set_up
        xor eax, eax
1:      call one_byte
        call four_bytes
        call three_bytes
        repeat_from 1b
        cvtsi2sd xmm1, rax
        xorpd xmm0, xmm1
        ret
end_function kernel

function one_byte
        ret
end_function one_byte

function four_bytes
        addps xmm0, xmm2                // 4 fp32
        ret
end_function four_bytes

function three_bytes
        inc eax
        ret
end_function three_bytes
