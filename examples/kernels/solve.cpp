// Solves A x = b for a Matrix Market file, or for a small matrix of its own.
#include <cstdio>
#include <rafter/kernels.hpp>
#include <vector>

int main(int argc, char** argv) try {
  const auto a = argc > 1 ? rafter::read_matrix_market(argv[1])
                          : rafter::CsrMatrix<double>(3, 3, {0, 2, 5, 7}, {0, 1, 0, 1, 2, 1, 2},
                                                      {2, -1, -1, 2, -1, -1, 2});
  const std::vector<double> ones(a.cols(), 1);
  rafter::Array<double> b(a.rows()), x(a.rows());
  rafter::spmv(1, a, ones, 0, b);

  rafter::CgSolver solver(a, rafter::Preconditioner::jacobi);
  const rafter::CgResult result = solver.solve(b, x, {.tolerance = 1e-10});
  std::printf("%s after %zu iterations, with a residual of %g\n",
              result ? "converged" : result.reason.c_str(), result.iterations, result.residual);
  return result && rafter::verify(x, ones, {.relative = 1e-4}) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
