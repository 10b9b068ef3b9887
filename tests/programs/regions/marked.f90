! Relax does n FLOPs in the region "relax", which two calls declare in different types. Another n lie outside.
module smoother
  use iso_c_binding
  use rafter_regions
  implicit none
contains
  subroutine Relax(total, n)
    real(c_double), intent(inout) :: total
    integer(c_long), intent(in) :: n
    character(20) :: padded
    integer(c_long) :: i
    padded = "relax"
    call rafter_region_begin(padded)
    do i = 1, n
      total = total + 0.1d0
    end do
    call rafter_region_declare("relax", n - 1, 8d0, level=rafter_dram)
    call rafter_region_declare("relax", flops=1.0, bytes=8, level=rafter_dram)
    call rafter_region_end("relax")
  end subroutine

  real(c_double) function kernel(n) bind(c)
    integer(c_long), value :: n
    integer(c_long) :: i
    kernel = 0
    call Relax(kernel, n)
    do i = 1, n
      kernel = kernel + 0.2d0
    end do
  end function
end module
