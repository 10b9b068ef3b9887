#pragma once

#include <complex>
#include <memory>
#include <span>

#include "rafter/scalars.hpp"

namespace rafter {

// Discrete Fourier transforms of one length. A plan holds work space, so it serves one caller at a time.
template <Real T>
class FftPlan {
 public:
  using Complex = std::complex<T>;

  // Throws std::invalid_argument unless the size is a power of two, and std::bad_alloc, before it allocates,
  // if the work space does not fit in memory.
  explicit FftPlan(size_t size);
  FftPlan(FftPlan&&) noexcept;
  FftPlan& operator=(FftPlan&&) noexcept;
  ~FftPlan();

  size_t size() const;

  // `out` may be `in`. Both throw std::invalid_argument for another size, or if the two overlap otherwise.

  // out[k] = scale * the sum of in[j] exp(-2 pi i j k / size)
  void forward(std::span<const Complex> in, std::span<Complex> out, T scale = 1);
  // The same with +2 pi i. With a scale of 1 / size, it undoes `forward`.
  void backward(std::span<const Complex> in, std::span<Complex> out, T scale = 1);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rafter
