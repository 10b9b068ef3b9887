! As triad.c, with 1024 elements, in a module procedure.
module stream
  implicit none
contains
  subroutine triad(n, a, b, c, s)
    integer, value :: n
    real(8), value :: s
    real(8), intent(out) :: a(n)
    real(8), intent(in) :: b(n), c(n)
    integer :: i
    do i = 1, n; a(i) = b(i) + s * c(i); end do  ! the triad
  end subroutine
end module

function kernel(iterations) bind(c)
  use iso_c_binding
  use stream
  implicit none
  integer(c_long), value :: iterations
  real(c_double) :: kernel
  real(8) :: a(1024), b(1024), c(1024)
  integer(c_long) :: sweep
  b = 1
  c = 2
  do sweep = 1, iterations
    call triad(size(a), a, b, c, 0.1d0)
  end do
  kernel = a(size(a))
end function
