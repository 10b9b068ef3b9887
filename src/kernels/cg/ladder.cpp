#include <fmt/core.h>

#include "kernels/cg/rungs.hpp"
#include "kernels/core/random.hpp"

namespace rafter::kernels {
namespace {

// On top of streaming p once: its five loads, and two more rows from behind each cache that cannot hold
// three.
ladder::Cost stencil_extras(Poisson2d grid, size_t value_bytes, const Machine& machine) {
  const double vector_bytes = static_cast<double>(grid.nx * grid.ny * value_bytes);
  ladder::Cost cost{.load_bytes = 4 * vector_bytes};
  return cost +=
         ladder::layer_rereads(ladder::caches_in(machine), grid.nx * value_bytes, 3, 2 * vector_bytes);
}

template <class T>
void climb_cg(ladder::Session& session) {
  if (session.request().matrix_file) return solve_user_system<T>(session);
  const auto edge =
      static_cast<size_t>(std::max(std::lround(std::sqrt(session.size_for(4 * sizeof(T), 3.5))), 2L));
  const Poisson2d grid{edge, edge};
  const size_t size = edge * edge;
  session.begin({.kernel = "cg",
                 .name = fmt::format("2D Poisson, {}^2, matrix-free", edge),
                 .size = size,
                 .data_bytes = 4 * size * sizeof(T),
                 .unit = "MLUP/s",
                 .amount = static_cast<double>(size) / 1e6});
  const Array<T> b = random_array<T>(size, 1), zeros(edge);
  CgRungs<T> rungs(session, b, edge < 8 ? 2 : 4,
                   [&](const T* p, T* v) { reference::apply_poisson(grid, p, v); });
  const auto cost_of = [&](std::initializer_list<model::VectorPass> passes) {
    return ladder::cost_of(passes, static_cast<double>(size), sizeof(T));
  };
  const ladder::Cost extras = stencil_extras(grid, sizeof(T), session.machine());

  std::vector<ladder::TimedPart> parts;
  for (const model::VectorPass& pass : model::separate_cg_passes)
    parts.push_back({pass.name, cost_of({pass})});
  parts.front().cost += extras;
  rungs.add_separate(
      "a loop for each stencil, dot and axpby",
      [&](const T* p, T* v) { apply_stencil<false>(grid, zeros.data(), p, v); }, parts);

  rungs.add_steps("three-passes", "each dot joins the loop before it; x moves with p",
                  cost_of({turn_pass, {.read = 1, .overwritten = 1, .flops = 7}, descend_pass}) += extras,
                  operator_steps<T>(
                      size, [&](const T* p, T* v) { return apply_stencil<true>(grid, zeros.data(), p, v); }));

  // It does a few more FLOPs than these, which are the ones that the algorithm needs.
  rungs.add_steps("fused", "two passes: A p is never stored",
                  cost_of({turn_pass, descend_pass, {.flops = 7}}) += extras, poisson_steps<T>(grid));
  session.end();
}

const ladder::Registration cg_ladder("cg",
                                     {"conjugate gradients on the 2D Poisson problem; solves a --matrix",
                                      climb_cg<float>, climb_cg<double>, true});

}  // namespace
}  // namespace rafter::kernels
