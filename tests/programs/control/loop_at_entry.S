// A loop that starts within the five bytes that a jump at the entry would overwrite, and is closed by
// `loop`, which has no long form.
#include "assembly.inc"

function kernel
        set_up
        mov rcx, rdi
        jmp count_down
end_function kernel

function count_down
        xor eax, eax
1:      addsd xmm0, xmm1                // 1 fp64
        loop 1b
        ret
end_function count_down
