// Return sites two bytes apart leave no room for a jump. Each call stores 8 and each return loads 8.
#include "assembly.inc"

function kernel
        set_up
        lea rax, [rip + add_one]
1:      call add_one
        call add_one
        call rax
        call rax
        repeat_from 1b
        ret
end_function kernel

function add_one
        addsd xmm0, xmm1                // 1 fp64
        ret
end_function add_one
