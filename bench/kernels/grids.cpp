// The kernels on grids and images, beside plain loops and the bare streams of as many bytes.
#include <fmt/core.h>

#include <cstring>

#include "base/timing.hpp"
#include "base/units.hpp"
#include "kernels/core/random.hpp"
#include "kernels/lbmhd/directions.hpp"
#include "kernels/peers.hpp"
#include "rafter/kernels.hpp"

namespace rafter::bench {
namespace {

using kernels::random_array;

constexpr size_t edge = 8192;

template <class T>
void compare_filter_in() {
  const Array<T> in = random_array<T>(edge * edge, 1);
  Array<T> out(edge * edge);
  const size_t bytes = in.size() * sizeof(T);
  const auto by_memcpy = [&] {
    kernels::on_threads(kernels::team_size(), [&](kernels::Part part) {
      const kernels::Range range = part.of(in.size());
      std::memcpy(&out[range.first], &in[range.first], range.size() * sizeof(T));
    });
  };
  const auto by_loop = [&] {
    copy_plainly(reinterpret_cast<const char*>(in.data()), reinterpret_cast<char*>(out.data()), bytes);
  };
  compare_with_best(
      fmt::format("8192^2, fp{}", 8 * sizeof(T)),
      [&] { average_3x3({in, edge, edge}, MatrixView(out, edge, edge)); },
      {{"memcpy", by_memcpy},
       {"a copying loop", by_loop},
       {"a non-temporal copy", [&] { axpby(T{1}, in, T{0}, out); }}},
      2 * static_cast<double>(bytes) / giga, "GB/s", Goal::at_least(0.85), 7);
}

template <class T>
void compare_transpose_in(size_t rows, size_t cols, const char* openblas_function, const char* mkl_function) {
  const Array<T> a = random_array<T>(rows * cols, 1);
  Array<T> b(rows * cols), ours(rows * cols);
  std::vector<Contender> peers;
  if (openblas() != nullptr) {
    constexpr int row_major = 101, transposed = 112;
    const auto copy =
        function_in<void(int, int, int, int, T, const T*, int, T*, int)>(openblas(), openblas_function);
    peers.push_back({openblas_name(), [&, copy] {
                       copy(row_major, transposed, rows, cols, 1, a.data(), cols, b.data(), rows);
                     }});
  }
  if (mkl() != nullptr) {
    const auto copy =
        function_in<void(char, char, size_t, size_t, T, const T*, size_t, T*, size_t)>(mkl(), mkl_function);
    peers.push_back({"MKL", [&, copy] { copy('R', 'T', rows, cols, 1, a.data(), cols, b.data(), rows); }});
  }
  transpose({a, rows, cols}, MatrixView(ours, cols, rows));
  for (const Contender& peer : peers) {
    std::ranges::fill(b, T{0});
    peer.run();
    require_agreement(peer.name, verify(ours, b, {}));
  }
  compare_with_best(
      fmt::format("{} x {}, fp{}", rows, cols, 8 * sizeof(T)),
      [&] { transpose({a, rows, cols}, MatrixView(b, cols, rows)); }, peers,
      2 * static_cast<double>(a.size() * sizeof(T)) / giga, "GB/s", Goal::at_least(1.5), 5);
}

}  // namespace

void compare_diffusion() {
  constexpr Diffusion diffusion{.dt = 0.2, .steps = 64};
  Array<float> ours = random_array<float>(edge * edge, 1), u = random_array<float>(edge * edge, 1),
               spare = random_array<float>(edge * edge, 1);
  const std::vector<std::function<void()>> jobs{
      [&] { diffuse(MatrixView(ours, edge, edge), diffusion); },
      [&] { diffuse_plainly(u.data(), spare.data(), edge, diffusion.dt, diffusion.steps); }};
  const auto rate_of = [&](size_t job) {
    return [&, job] {
      const Stopwatch stopwatch;
      jobs[job]();
      return edge * edge * diffusion.steps / stopwatch.seconds() / 1e6;
    };
  };
  const Comparison measured = interleave(3, rate_of(0), rate_of(1));
  require_agreement("the plain loop", verify(ours, u, {.absolute = 1e-5}));
  report("8192^2, fp32, 64 two-stage steps", "a plain loop", "MLUP/s", measured, Goal::at_least(3));
}

void compare_filter() {
  compare_filter_in<float>();
  compare_filter_in<double>();
}

void compare_transpose() {
  for (const auto& [rows, cols] : {std::pair(edge, edge), std::pair(edge - 1, edge + 1)}) {
    compare_transpose_in<float>(rows, cols, "cblas_somatcopy", "MKL_Somatcopy");
    compare_transpose_in<double>(rows, cols, "cblas_domatcopy", "MKL_Domatcopy");
  }
}

// A step in place reads and writes each value once, so its roof is that of scaling an array of the same size.
void compare_lbmhd() {
  constexpr Box3d box{128, 128, 128};
  MhdLattice<double> lattice(box, {0.01, 0.01});
  std::vector<MhdPoint<double>> points(box.size());
  for (size_t i = 0; i < 3 * box.size(); ++i) {
    points[i / 3].velocity[i % 3] = kernels::random_value<double>(1, i) / 100;
    points[i / 3].magnetic[i % 3] = kernels::random_value<double>(2, i) / 100;
  }
  lattice.set(points);
  Array<double> values = random_array<double>(box.size() * kernels::mhd::component_count, 1);
  compare_with_best(
      "128^3, fp64", [&] { lattice.advance(); },
      {{"scaling as many bytes", [&] { axpby(0.0, values, -1.0, values); }}},
      2 * static_cast<double>(values.size() * sizeof(double)) / giga, "GB/s", Goal::at_least(0.8), 7);
}

}  // namespace rafter::bench
