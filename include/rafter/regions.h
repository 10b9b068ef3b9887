// Names regions of a program for `rafter run`. For C99 and C++11, with no library to link.
//
//   rafter_region_begin("sweep");
//   ...
//   rafter_region_declare("sweep", 2.0 * n, 24.0 * n);  // FLOPs and bytes; optional
//   rafter_region_end("sweep");
//
// RAFTER_REGION("sweep") begins a region that ends with its scope. Outside Rafter a call tests one pointer,
// and -DRAFTER_NO_REGIONS removes even that. Under Rafter, the first call loads Rafter's recorder.
#ifndef RAFTER_REGIONS_H
#define RAFTER_REGIONS_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C too
enum rafter_precision { RAFTER_FP64, RAFTER_FP32 };
// The level that declared bytes are meant for. RAFTER_ANY_LEVEL is the outermost that is fast enough.
enum rafter_level { RAFTER_ANY_LEVEL, RAFTER_L1, RAFTER_L2, RAFTER_L3, RAFTER_DRAM };

#if defined(RAFTER_NO_REGIONS) || !defined(__linux__) || !defined(__GNUC__)

#define rafter_region_begin(name) ((void)sizeof(name))
#define rafter_region_end(name) ((void)sizeof(name))
#define rafter_region_declare(name, flops, bytes) \
  ((void)sizeof(name), (void)sizeof(flops), (void)sizeof(bytes))
#define rafter_region_declare_as(name, flops, bytes, precision, level) \
  (rafter_region_declare(name, flops, bytes), (void)sizeof(precision), (void)sizeof(level))
#define RAFTER_REGION(name) ((void)sizeof(name))

#else

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#ifdef __cplusplus
#define RAFTER_FUNCTION_ inline
#define RAFTER_NULL_ nullptr
#else
#define RAFTER_FUNCTION_ static inline
#define RAFTER_NULL_ NULL
#endif

// What ends in an underscore is private. Programs that were built with this header rely on the recorder's
// name, its parameters and these numbers. A negative `length` says that the name ends in a null.
enum { rafter_begin_, rafter_end_, rafter_declare_ };
typedef void rafter_recorder_(int action, const char* name, int length, double flops, double bytes,
                              int precision, int level);

// Weak, so that no program needs -ldl.
static __typeof__(dlopen) rafter_dlopen_ __attribute__((weakref("dlopen")));
static __typeof__(dlsym) rafter_dlsym_ __attribute__((weakref("dlsym")));

RAFTER_FUNCTION_ rafter_recorder_ rafter_first_call_;

RAFTER_FUNCTION_ rafter_recorder_** rafter_recorder_place_(void) {
  static rafter_recorder_* recorder = rafter_first_call_;
  return &recorder;
}

RAFTER_FUNCTION_ rafter_recorder_* rafter_load_recorder_(void) {
  const char* path = getauxval(AT_SECURE) ? RAFTER_NULL_ : getenv("RAFTER_REGIONS_RECORDER");
  void* library = path && rafter_dlopen_ && rafter_dlsym_ ? rafter_dlopen_(path, RTLD_NOW) : RAFTER_NULL_;
  void* symbol = library ? rafter_dlsym_(library, "rafter_record_region") : RAFTER_NULL_;
  rafter_recorder_* recorder;
  if (path && !symbol) {
    fputs(
        "rafter: this program cannot load the recorder of its regions; link it dynamically, and before "
        "glibc 2.34 with -Wl,--no-as-needed -ldl\n",
        stderr);
  }
  /* NOLINTNEXTLINE(bugprone-bitwise-pointer-cast): ISO C has no cast to a function pointer */
  memcpy(&recorder, &symbol, sizeof recorder);  // NOLINT(bugprone-multi-level-*)
  return recorder;
}

RAFTER_FUNCTION_ void rafter_first_call_(int action, const char* name, int length, double flops, double bytes,
                                         int precision, int level) {
  const int error = errno;
  rafter_recorder_* recorder = rafter_load_recorder_();
  errno = error;
  __atomic_store_n(rafter_recorder_place_(), recorder, __ATOMIC_RELEASE);
  if (recorder) recorder(action, name, length, flops, bytes, precision, level);
}

RAFTER_FUNCTION_ void rafter_call_(int action, const char* name, double flops, double bytes, int precision,
                                   int level) {
  rafter_recorder_* recorder = __atomic_load_n(rafter_recorder_place_(), __ATOMIC_ACQUIRE);
  if (__builtin_expect(recorder == RAFTER_NULL_, 1)) return;
  recorder(action, name, -1, flops, bytes, precision, level);
}

// A region ends on the thread that began it. Regions may nest, overlap and recurse.
RAFTER_FUNCTION_ void rafter_region_begin(const char* name) { rafter_call_(rafter_begin_, name, 0, 0, 0, 0); }
RAFTER_FUNCTION_ void rafter_region_end(const char* name) { rafter_call_(rafter_end_, name, 0, 0, 0, 0); }

// Adds to the region's work, from any thread, before, during or after a call. Regions around it get none.
RAFTER_FUNCTION_ void rafter_region_declare_as(const char* name, double flops, double bytes,
                                               enum rafter_precision precision, enum rafter_level level) {
  rafter_call_(rafter_declare_, name, flops, bytes, precision, level);
}
RAFTER_FUNCTION_ void rafter_region_declare(const char* name, double flops, double bytes) {
  rafter_region_declare_as(name, flops, bytes, RAFTER_FP64, RAFTER_ANY_LEVEL);
}

RAFTER_FUNCTION_ const char* rafter_enter_scope_(const char* name) {
  rafter_region_begin(name);
  return name;
}
RAFTER_FUNCTION_ void rafter_leave_scope_(const char* const* name) { rafter_region_end(*name); }

#define RAFTER_PASTE_(a, b) a##b
#define RAFTER_SCOPE_(number) RAFTER_PASTE_(rafter_scope_, number)
// The name's text must last as long as the scope. In C++ an exception ends the region too.
#define RAFTER_REGION(name)                                                                            \
  const char* const RAFTER_SCOPE_(__COUNTER__) __attribute__((cleanup(rafter_leave_scope_), unused)) = \
      rafter_enter_scope_(name)

#endif
// NOLINTEND(modernize-*, readability-identifier-naming)
#endif
