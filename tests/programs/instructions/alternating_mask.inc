// A mask in ymm4 that selects one quarter of a vector, then three quarters, and so on: each `next_mask`
// is one instruction.
.data
first_mask: .quad -1, 0, 0, 0
mask_change: .quad 0, -1, 0, -1
.text

.macro set_up_mask
        vmovupd ymm4, [rip + first_mask]
        vmovupd ymm5, [rip + mask_change]
.endm

.macro next_mask
        vxorpd ymm4, ymm4, ymm5
.endm
