#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "rafter/sparse.hpp"

namespace rafter {

// The 5-point Laplacian, 4 u(i, j) less the four neighbours, with zeros around the grid. u(i, j) is
// element i + nx j.
struct Poisson2d {
  size_t nx = 0;
  size_t ny = 0;
};

enum class Preconditioner { none, jacobi };

template <Real T>
inline constexpr double default_cg_tolerance = std::same_as<T, float> ? 1e-4 : 1e-8;

struct CgOptions {
  std::optional<double> tolerance = std::nullopt;        // for |b - A x| / |b|
  std::optional<size_t> most_iterations = std::nullopt;  // by default, ten times the unknowns
};

enum class CgStatus {
  converged,
  not_converged,  // the iterations ran out, or rounding keeps the residual above the tolerance
  breakdown,      // A is not positive definite, or a number is not finite
};

struct CgResult {
  CgStatus status = CgStatus::converged;
  size_t iterations = 0;
  double residual = 0;  // |b - A x| / |b| in the 2-norm, computed anew from x
  std::string reason;   // why it did not converge

  explicit operator bool() const { return status == CgStatus::converged; }
};

namespace kernels {
template <class T>
class CgSteps;
}

// Conjugate gradients for a symmetric positive definite A. It keeps its own copy of A and its work vectors,
// and serves one `solve` at a time.
template <Real T>
class CgSolver {
 public:
  // Matrix-free. Its diagonal is constant, so Jacobi's preconditioner would change nothing.
  explicit CgSolver(Poisson2d grid);
  // Throws std::invalid_argument unless A is square. That it is symmetric is not checked.
  template <SparseIndex Index>
  explicit CgSolver(const CsrView<T, Index>& a, Preconditioner preconditioner = Preconditioner::none);
  CgSolver(CgSolver&&) noexcept;
  CgSolver& operator=(CgSolver&&) noexcept;
  ~CgSolver();

  // x holds the first guess, and then the last iterate. Throws std::invalid_argument if a size does not fit
  // A, if b and x overlap, or for a negative tolerance.
  CgResult solve(std::span<const T> b, std::span<T> x, const CgOptions& options = {});

 private:
  std::unique_ptr<kernels::CgSteps<T>> steps_;
};

}  // namespace rafter
