#include "rafter/fft.hpp"

#include <fmt/core.h>

#include <limits>

#include "base/units.hpp"
#include "kernels/core/random.hpp"
#include "kernels/peers.hpp"
#include "support/fftw.hpp"

namespace rafter::bench {
namespace {

template <class T>
void compare_fft_in(int bits) {
  using Complex = std::complex<T>;
  const support::Fftw<T> fftw;
  if (!fftw) return report_missing("FFTW", "install libfftw3-dev");
  const size_t size = size_t{1} << bits;
  Array<Complex> in(size), out(size), ours(size);
  // Threads need not pay, and FFTW's planner does not always find that out.
  std::vector<Contender> peers{{"FFTW, one thread", fftw.plan(in, out, -1, true, 1)}};
  if (kernels::team_size() > 1)
    peers.push_back(
        {"FFTW, all threads", fftw.plan(in, out, -1, true, static_cast<int>(kernels::team_size()))});
  kernels::fill_randomly<Complex>(in, 1);
  FftPlan<T> plan(size);
  plan.forward(in, ours);
  for (const Contender& peer : peers) {
    peer.run();
    require_agreement(peer.name,
                      verify({reinterpret_cast<const T*>(ours.data()), 2 * size},
                             {reinterpret_cast<const T*>(out.data()), 2 * size},
                             {.absolute = 4 * std::numeric_limits<T>::epsilon() * std::sqrt(size * bits)}));
  }
  compare_with_best(
      fmt::format("2^{}, fp{}", bits, 8 * sizeof(T)), [&] { plan.forward(in, out); }, peers,
      5.0 * static_cast<double>(size * bits) / giga, "nominal GFLOP/s", Goal::at_least(1));
}

}  // namespace

void compare_fft() {
  for (const int bits : {12, 20}) {
    compare_fft_in<double>(bits);
    compare_fft_in<float>(bits);
  }
}

}  // namespace rafter::bench
