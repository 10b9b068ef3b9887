#include <cmath>

#include "base/timing.hpp"
#include "kernels/core/random.hpp"
#include "kernels/peers.hpp"
#include "kernels/sparse/generators.hpp"
#include "rafter/cg.hpp"
#include "rafter/verify.hpp"

namespace rafter::bench {
namespace {

// A long solve less a short one, so that neither side is charged for its start and end.
double iterations_per_s(const Iterator& iterate, std::span<const double> b, std::span<double> x) {
  constexpr int few = 2, many = 22;
  const auto seconds_for = [&](int iterations) {
    const Stopwatch stopwatch;
    iterate(b, x, iterations);
    return stopwatch.seconds();
  };
  const double short_seconds = seconds_for(few);
  return (many - few) / (seconds_for(many) - short_seconds);
}

void compare_solvers(const std::string& name, size_t size, CgSolver<double> solver,
                     const std::string& peer_name, const Iterator& peer, Goal goal) {
  const Iterator own = [&](std::span<const double> b, std::span<double> x, int iterations) {
    std::ranges::fill(x, 0);
    if (std::cmp_not_equal(solver.solve(b, x, {0, iterations}).iterations, iterations))
      throw std::runtime_error("CG ended early on " + name);
  };
  const Array<double> b = kernels::random_array<double>(size, 1);
  Array<double> x(size), peer_x(size);
  constexpr int rounds = 5;
  const Comparison measured = interleave(
      rounds, [&] { return iterations_per_s(own, b, x); }, [&] { return iterations_per_s(peer, b, peer_x); });
  if (!verify(x, peer_x, {.absolute = 1e-9, .relative = 1e-9}))
    throw std::runtime_error("the iterates differ on " + name);
  report(name, peer_name, "iter./s", measured, goal);
}

}  // namespace

void compare_cg() {
  constexpr size_t edge = 4000;
  compare_solvers("matrix-free, 4000^2", edge * edge, CgSolver<double>({edge, edge}), "separate OpenMP loops",
                  separate_loops_cg(edge), Goal::at_least(1.7));
  for (const kernels::Sparsity& sparsity :
       {kernels::stencil_5(2000), kernels::stencil_27(128), kernels::finite_elements(56)}) {
    const auto a = kernels::generate<double, int32_t>(sparsity, kernels::Values::positive_definite);
    if (const Iterator eigen = eigen_cg(a))
      compare_solvers(sparsity.name, a.rows(), CgSolver<double>(a), "Eigen", eigen, Goal::at_least(2));
  }
}

}  // namespace rafter::bench
