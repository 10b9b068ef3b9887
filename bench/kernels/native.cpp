// The peers that are built from source, for this very processor.
#ifdef RAFTER_HAS_EIGEN
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/Sparse>
#endif

#include "kernels/cg/separate_loops.hpp"
#include "kernels/peers.hpp"

namespace rafter::bench {
namespace {

#ifdef RAFTER_HAS_EIGEN
using EigenMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor, int32_t>;

Eigen::Map<const EigenMatrix> eigen_view(const Matrix& a) {
  const auto size = [](size_t count) { return static_cast<Eigen::Index>(count); };
  return {size(a.rows()),        size(a.cols()),     size(a.nnz()),
          a.row_starts().data(), a.columns().data(), a.values().data()};
}
#endif

}  // namespace

void add_native_multipliers(const Matrix& a, std::vector<Multiplier>& multipliers) {
  multipliers.push_back({"a plain loop", [a](const double* x, double* y) {
                           const int32_t *starts = a.row_starts().data(), *columns = a.columns().data();
                           const double* values = a.values().data();
                           const size_t rows = a.rows();
#pragma omp parallel for schedule(static)
                           for (size_t row = 0; row < rows; ++row) {
                             double sum = 0;
                             for (int32_t entry = starts[row]; entry < starts[row + 1]; ++entry)
                               sum += values[entry] * x[columns[entry]];
                             y[row] = sum;
                           }
                         }});
#ifdef RAFTER_HAS_EIGEN
  multipliers.push_back({"Eigen", [view = eigen_view(a)](const double* x, double* y) {
                           Eigen::Map<Eigen::VectorXd>(y, view.rows()).noalias() =
                               view * Eigen::Map<const Eigen::VectorXd>(x, view.cols());
                         }});
#else
  report_missing("Eigen", "install libeigen3-dev");
#endif
}

Iterator separate_loops_cg(size_t edge) {
  const auto zeros = std::make_shared<Array<double>>(edge);
  const auto loops = std::make_shared<kernels::SeparateLoops<double>>(
      edge * edge, [edge, zeros](const double* p, double* v) {
        kernels::apply_stencil<false>({edge, edge}, zeros->data(), p, v);
      });
  return [loops](std::span<const double> b, std::span<double> x, int iterations) {
    loops->start(b, x);
    for (int iteration = 0; iteration < iterations; ++iteration) loops->iterate();
  };
}

Iterator eigen_cg([[maybe_unused]] const Matrix& a) {
#ifdef RAFTER_HAS_EIGEN
  return [view = eigen_view(a)](std::span<const double> b, std::span<double> x, int iterations) {
    // By rows and with both triangles, as Eigen's manual advises for speed and for threads.
    Eigen::ConjugateGradient<EigenMatrix, Eigen::Lower | Eigen::Upper, Eigen::IdentityPreconditioner> solver(
        view);
    solver.setMaxIterations(iterations).setTolerance(0);
    Eigen::Map<Eigen::VectorXd>(x.data(), view.rows()) =
        solver.solve(Eigen::Map<const Eigen::VectorXd>(b.data(), view.rows()));
  };
#else
  report_missing("Eigen", "install libeigen3-dev");
  return {};
#endif
}

void diffuse_plainly(float* u, float* spare, size_t edge, float factor, size_t steps) {
  for (size_t step = 0; step < steps; ++step) {
#pragma omp parallel for schedule(static)
    for (size_t row = 1; row < edge - 1; ++row) {
#pragma omp simd
      for (size_t i = row * edge + 1; i < (row + 1) * edge - 1; ++i)
        spare[i] = u[i] + factor / 2 * (u[i - 1] + u[i + 1] + u[i - edge] + u[i + edge] - 4 * u[i]);
    }
#pragma omp parallel for schedule(static)
    for (size_t row = 1; row < edge - 1; ++row) {
#pragma omp simd
      for (size_t i = row * edge + 1; i < (row + 1) * edge - 1; ++i)
        u[i] += factor * (spare[i - 1] + spare[i + 1] + spare[i - edge] + spare[i + edge] - 4 * spare[i]);
    }
  }
}

void copy_plainly(const char* from, char* to, size_t size) {
#pragma omp parallel for simd schedule(static)
  for (size_t i = 0; i < size; ++i) to[i] = from[i];
}

}  // namespace rafter::bench
