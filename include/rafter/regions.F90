! Names regions of a program for `rafter run`. Compile this file with the program; there is no library to link.
!
!   use rafter_regions
!   call rafter_region_begin("sweep")
!   ...
!   call rafter_region_declare("sweep", flops=2d0 * n, bytes=24d0 * n)  ! optional
!   call rafter_region_end("sweep")
!
! Outside Rafter a call tests one variable, and -DRAFTER_NO_REGIONS makes the subroutines empty.
! Under Rafter, the first call loads Rafter's recorder. regions.h has the same calls for C and C++.
module rafter_regions
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: rafter_region_begin, rafter_region_end, rafter_region_declare

  integer, parameter, public :: rafter_fp64 = 0, rafter_fp32 = 1
  integer, parameter, public :: rafter_any_level = 0, rafter_l1 = 1, rafter_l2 = 2, rafter_l3 = 3, rafter_dram = 4

  integer(c_int), parameter :: begin_action = 0, end_action = 1, declare_action = 2
  ! The recorder's address. It is one word, so that threads may race to set it.
  integer(c_intptr_t), parameter :: absent = 0, not_sought = -1
#ifdef RAFTER_NO_REGIONS
  integer(c_intptr_t), parameter :: recorder = absent
#else
  integer(c_intptr_t), volatile :: recorder = not_sought
#endif

  abstract interface
    subroutine recorder_routine(action, name, length, flops, bytes, precision, level) bind(c)
      import
      integer(c_int), value :: action, length, precision, level
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: flops, bytes
    end subroutine
  end interface

contains

  recursive subroutine rafter_region_begin(name)
    character(*), intent(in) :: name
    if (recorder /= absent) call record(begin_action, name, 0d0, 0d0)
  end subroutine

  recursive subroutine rafter_region_end(name)
    character(*), intent(in) :: name
    if (recorder /= absent) call record(end_action, name, 0d0, 0d0)
  end subroutine

  ! `flops` and `bytes` are reals or integers of 4 or 8 bytes.
  recursive subroutine rafter_region_declare(name, flops, bytes, precision, level)
    character(*), intent(in) :: name
    class(*), intent(in) :: flops, bytes
    integer, intent(in), optional :: precision, level
    if (recorder /= absent) call record(declare_action, name, number(flops), number(bytes), precision, level)
  end subroutine

  recursive real(c_double) function number(given)
    class(*), intent(in) :: given
    select type (given)
    type is (real(c_double))
      number = given
    type is (real(c_float))
      number = real(given, c_double)
    type is (integer(c_int32_t))
      number = real(given, c_double)
    type is (integer(c_int64_t))
      number = real(given, c_double)
    class default
      number = -1  ! which Rafter reports
    end select
  end function

  recursive subroutine record(action, name, flops, bytes, precision, level)
    integer(c_int), intent(in) :: action
    character(*), intent(in) :: name
    real(c_double), intent(in) :: flops, bytes
    integer, intent(in), optional :: precision, level
    procedure(recorder_routine), pointer :: routine
    integer(c_intptr_t) :: address
    integer(c_int) :: precision_number, level_number

#ifndef RAFTER_NO_REGIONS
    if (recorder == not_sought) recorder = load_recorder()
#endif
    address = recorder
    if (address == absent) return
    precision_number = rafter_fp64
    level_number = rafter_any_level
    if (present(precision)) precision_number = int(precision, c_int)
    if (present(level)) level_number = int(level, c_int)
    call c_f_procpointer(transfer(address, c_null_funptr), routine)
    call routine(action, name, len_trim(name, c_int), flops, bytes, precision_number, level_number)
  end subroutine

#ifndef RAFTER_NO_REGIONS
  recursive integer(c_intptr_t) function load_recorder() result(address)
    interface
      type(c_ptr) function secure_getenv(name) bind(c)
        import
        character(kind=c_char), intent(in) :: name(*)
      end function
      type(c_ptr) function dlopen(path, flags) bind(c)
        import
        type(c_ptr), value :: path
        integer(c_int), value :: flags
      end function
      type(c_funptr) function dlsym(library, name) bind(c)
        import
        type(c_ptr), value :: library
        character(kind=c_char), intent(in) :: name(*)
      end function
    end interface
    integer(c_int), parameter :: rtld_now = 2
    type(c_ptr) :: path, library

    address = absent
    path = secure_getenv("RAFTER_REGIONS_RECORDER" // c_null_char)
    if (.not. c_associated(path)) return
    library = dlopen(path, rtld_now)
    if (c_associated(library)) address = transfer(dlsym(library, "rafter_record_region" // c_null_char), address)
  end function
#endif

end module
