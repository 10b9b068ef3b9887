// kernel_rung naive|tuned diffusion|gemm ORDER REPEATS runs one rung on zeros, and touches them for nothing
// else.
#include <string>

#include "kernels/dense/plain_gemm.hpp"
#include "kernels/diffusion/sweeps.hpp"
#include "rafter/dense.hpp"

int main(int argc, char** argv) try {
  using namespace rafter;
  using namespace rafter::kernels;
  if (argc != 5) return 2;
  const bool is_tuned = std::string(argv[1]) == "tuned", is_gemm = std::string(argv[2]) == "gemm";
  const size_t order = std::stoul(argv[3]), repeats = std::stoul(argv[4]);
  std::array<Array<double>, 3> arrays;
  std::array<Rows<double>, 3> rows;
  for (size_t i = 0; i < arrays.size(); ++i) {
    arrays[i] = Array<double>::unplaced(order * order);
    rows[i] = {arrays[i].data(), order, order, order};
  }
  const auto view = [&](size_t i) { return MatrixView(arrays[i], order, order); };
  const Diffusion diffusion{.dt = 0.2, .steps = repeats};
  if (is_tuned && !is_gemm) return diffuse(view(0), diffusion), 0;
  for (size_t repeat = 0; repeat < repeats; ++repeat) {
    if (!is_gemm) {
      step_by_sweeps(rows[0], rows[1], diffusion, update_by_rows<double>);
    } else if (is_tuned) {
      gemm(1, view(0), view(1), 0, view(2));
    } else {
      multiply_by_dots<double>(rows[0].block(repeat, 0, 1, order), rows[1],
                               rows[2].block(repeat, 0, 1, order));
    }
  }
} catch (const std::exception&) {
  return 2;
}
