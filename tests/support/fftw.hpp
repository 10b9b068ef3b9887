#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "support/libraries.hpp"

namespace rafter::support {

template <class T>
class Fftw {
 public:
  Fftw() {
    if (library_ != nullptr) function<int()>("init_threads")();
  }

  explicit operator bool() const { return library_ != nullptr; }

  // Measuring overwrites both arrays.
  std::function<void()> plan(std::span<std::complex<T>> in, std::span<std::complex<T>> out, int sign,
                             bool measures, int threads) const {
    constexpr unsigned measure = 0, estimate = 1 << 6;
    function<void(int)>("plan_with_nthreads")(threads);
    const std::shared_ptr<void> made(
        function<void*(int, void*, void*, int, unsigned)>("plan_dft_1d")(in.size(), in.data(), out.data(),
                                                                         sign, measures ? measure : estimate),
        function<void(void*)>("destroy_plan"));
    return [made, execute = function<void(void*)>("execute")] { execute(made.get()); };
  }

 private:
  static constexpr bool is_float = std::is_same_v<T, float>;

  template <class Function>
  Function* function(const std::string& name) const {
    return function_in<Function>(library_, ((is_float ? "fftwf_" : "fftw_") + name).c_str());
  }

  void* library_ = dlopen(is_float ? "libfftw3f_omp.so.3" : "libfftw3_omp.so.3", RTLD_NOW);
};

}  // namespace rafter::support
