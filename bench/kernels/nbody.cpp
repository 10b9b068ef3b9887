#include "kernels/nbody/reference.hpp"
#include "kernels/peers.hpp"

namespace rafter::bench {

void compare_nbody() {
  constexpr size_t size = 32768;
  constexpr Gravity gravity{.softening = 0.01};
  const kernels::Cluster<float> cluster(size);
  kernels::VectorArrays<float> out(size);
  const auto ours = [&] { gravitate(cluster.positions.spans(), cluster.masses, out.spans(), gravity); };
  const auto run_of = [&](PlainGravity* plain) {
    return [&, plain] { plain(cluster.positions.spans(), cluster.masses, out.spans(), gravity.softening); };
  };
  const auto error_of = [&](const std::function<void()>& run) {
    run();
    return 1e6 *
           kernels::root_mean_square(kernels::force_errors<float>(cluster, out.spans(), gravity, size, 1024));
  };
  const std::string name = "32,768 floats", plain = "a plain loop";
  const auto rates =
      rates_in_turns({ours, run_of(gravitate_plainly), run_of(gravitate_plainly_wide)}, size / 1e3, 5);
  report(name, plain, "k particles/s", compare(rates[0], rates[1]), Goal::at_least(1.5));
  report(name, "the same, with the widest vectors", "k particles/s", compare(rates[0], rates[2]),
         Goal::none());
  report(name + ", rms force error", plain, "ppm",
         compare(error_of(ours), error_of(run_of(gravitate_plainly))), Goal::at_most(1));
}

}  // namespace rafter::bench
