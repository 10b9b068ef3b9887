// Hand-written code with no unwind entry, and data right behind it. Stripped, it has no symbol either.
#include "assembly.inc"

        .globl kernel
        .type kernel, @function
kernel: set_up
1:      addsd xmm0, [rip + 2f]          // loads 8; 1 fp64
        repeat_from 1b
        ret
2:      .double 0.1
        .size kernel, . - kernel
