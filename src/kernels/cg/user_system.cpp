#include "base/error.hpp"
#include "kernels/cg/rungs.hpp"
#include "kernels/sparse/formats/formats.hpp"
#include "kernels/sparse/plain.hpp"
#include "kernels/sparse/user_matrix.hpp"

namespace rafter::kernels {
namespace {

constexpr const char* other_matrix_remedy =
    "CG needs a real, symmetric, positive definite one; 'rafter bench spmv' takes any";

// The rows are sorted. What differs by rounding alone passes, as matrices that were assembled often do.
template <class T, class Index>
void require_symmetry(const CsrView<T, Index>& a, const std::string& file) {
  if (a.rows() != a.cols())
    throw UserError(fmt::format("the matrix in '{}' is {} by {}", file, a.rows(), a.cols()),
                    other_matrix_remedy);
  const auto at = [&](size_t row, size_t column) {
    const auto columns = columns_of(a, row);
    const auto found = std::ranges::lower_bound(columns, static_cast<Index>(column));
    return found == columns.end() || *found != static_cast<Index>(column)
               ? 0
               : a.values()[&*found - a.columns().data()];
  };
  on_threads(threads_for(a.bytes()), [&](Part part) {
    for (auto [row, last_row] = part.of(a.rows()); row < last_row; ++row) {
      for (auto [entry, last] = entries_of(a, row); entry < last; ++entry) {
        const size_t column = a.columns()[entry];
        const double value = a.values()[entry], mirror = at(column, row);
        if (value == mirror) continue;
        const double scale = std::sqrt(std::abs(double{at(row, row)} * at(column, column)));
        if (!(std::abs(value - mirror) > 1e3 * std::numeric_limits<T>::epsilon() * scale)) continue;
        throw UserError(
            fmt::format("the matrix in '{0}' is not symmetric: ({1}, {2}) is {3:g} and ({2}, {1}) is {4:g}",
                        file, row + 1, column + 1, value, mirror),
            other_matrix_remedy);
      }
    }
  });
}

template <class T>
Array<T> right_hand_side(const ladder::Request& request, size_t rows) {
  Array<T> b = request.rhs_file ? read_matrix_market_vector<T>(*request.rhs_file) : Array<T>(rows);
  if (!request.rhs_file) std::ranges::fill(b, T{1});
  if (b.size() == rows) return b;
  throw UserError(
      fmt::format("'{}' has {} elements, and the matrix {} rows", *request.rhs_file, b.size(), rows),
      "give the right-hand side that belongs to it");
}

template <class T, class Index>
Solve solve_system(const CsrView<T, Index>& a, std::span<const T> b, const ladder::Request& request) {
  Array<T> x(a.rows());
  const Stopwatch stopwatch;
  const CgResult result = CgSolver<T>(a, request.jacobi ? Preconditioner::jacobi : Preconditioner::none)
                              .solve(b, x, {request.tolerance, request.most_iterations});
  const double seconds = stopwatch.seconds();
  // A file that may hold an earlier solution is not given up for a failure.
  if (request.solution_file && result) write_matrix_market_vector<T>(*request.solution_file, x);
  return {
      .status = std::array{"converged", "not-converged", "breakdown"}.at(static_cast<size_t>(result.status)),
      .reason = result.reason,
      .iterations = result.iterations,
      .residual = std::isfinite(result.residual) ? std::optional(result.residual) : std::nullopt,
      .tolerance = request.tolerance.value_or(default_cg_tolerance<T>),
      .seconds = seconds,
      .jacobi = request.jacobi,
      .rhs_file = request.rhs_file};
}

template <class T, class Index>
void climb_system(ladder::Session& session, const CsrView<T, Index>& a, std::span<const T> b,
                  int iterations) {
  const Structure structure(a);
  const Windows windows(a.row_starts(), {});
  const XTraffic x_traffic = simulate_x(structure, windows, XOrder::by_rows, session.machine());
  const auto cost_of = [&](std::initializer_list<model::VectorPass> passes) {
    return ladder::cost_of(passes, structure.model.rows, sizeof(T));
  };
  const std::shared_ptr<const Format<T>> format = plan_format(a);
  const std::shared_ptr<CgSteps<T>> steps =
      operator_steps<T>(a.rows(), [format](const T* p, T* v) { return multiply_and_dot(*format, p, v); });
  const bool jacobi = session.request().jacobi;
  if (jacobi) add_jacobi(*steps, a);

  CgRungs<T> rungs(
      session, b, iterations, [&](const T* p, T* v) { multiply_plainly(a, Range{0, a.rows()}, p, v); },
      steps->inverse_diagonal);
  std::vector<ladder::TimedPart> parts;
  for (const model::VectorPass& pass : model::separate_cg_passes)
    parts.push_back({pass.name, cost_of({pass})});
  parts[0] = {"CSR v = A p", spmv_cost(structure.model, a.bytes(), a.nnz(), false, x_traffic)};
  if (jacobi)
    parts[4] = {"z = r / diagonal, r . z",
                cost_of({{.read = 2, .overwritten = 1, .flops = 1}, {.read = 2, .flops = 2}})};
  rungs.add_separate(
      "plain CSR, and a loop for each dot and axpby",
      [&](const T* p, T* v) { multiply_plainly(a, windows, p, v); }, parts);

  ladder::Cost cost =
      spmv_cost(structure.model, format->facts().bytes, format->facts().stored_values, false, x_traffic);
  cost += cost_of({turn_pass, descend_pass, {.read = jacobi ? 2 : 0, .flops = jacobi ? 3 : 2}});
  if (should_bypass_caches(*format)) cost.read_bytes -= structure.model.rows * sizeof(T);
  rungs.add_steps("fused", "a plan for A, and the other loops fused into two", cost, steps);
  session.end();
}

}  // namespace

template <class T>
void solve_user_system(ladder::Session& session) {
  UserMatrix file(session.request(), 14);
  if (file.is_complex())
    throw UserError(fmt::format("the matrix in '{}' is complex", file.file()), other_matrix_remedy);
  file.read<T>([&](const auto& a, const MatrixSummary& summary) {
    require_symmetry(a, file.file());
    const Array<T> b = right_hand_side<T>(session.request(), a.rows());
    session.machine();  // pins the threads
    const Solve solve = solve_system<T>(a, b, session.request());
    session.begin({.kernel = "cg",
                   .name = file.name(),
                   .size = a.rows(),
                   .data_bytes = a.bytes() + 4 * a.rows() * sizeof(T),
                   .unit = "iterations/s",
                   .amount = 1,
                   .matrix = summary,
                   .solve = solve});
    if (solve.status == "breakdown" || solve.iterations == 0)
      return session.skip("all rungs", "there are no iterations to time");
    climb_system<T>(session, a, b, static_cast<int>(std::min<uint64_t>(solve.iterations, 3)));
  });
}

template void solve_user_system<float>(ladder::Session&);
template void solve_user_system<double>(ladder::Session&);

}  // namespace rafter::kernels
