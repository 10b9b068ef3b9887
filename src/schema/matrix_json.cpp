#include "schema/matrix_json.hpp"

namespace rafter {
namespace {

json::Object bound_json(const SpmvBound& bound) {
  return {{"bytes_per_flop", bound.bytes_per_flop},
          {"level", bound.level},
          {"gbytes_per_s", bound.gbytes_per_s},
          {"gflops", bound.gflops}};
}

SpmvBound read_spmv_bound(const json::Field& bound) {
  return {bound["bytes_per_flop"].as<double>(), bound["level"].as<Level>(),
          bound["gbytes_per_s"].as<double>(), bound["gflops"].as<double>()};
}

json::Object reload_json(const XReload& reload) {
  return {{"level", reload.level}, {"alpha", reload.alpha}, {"loads", reload.loads}};
}

XReload read_reload(const json::Field& reload) {
  return {reload["level"].as<Level>(), reload["alpha"].as<double>(), reload["loads"].as<double>()};
}

std::vector<std::vector<uint64_t>> read_pattern(const json::Field& pattern) {
  const auto rows = pattern.list([](const json::Field& row) { return row.list<uint64_t>(); });
  if (std::ranges::any_of(rows, [&](const auto& row) { return row.empty() || row.size() != rows[0].size(); }))
    pattern.fail("rows of one length");
  return rows;
}

}  // namespace

json::Object matrix_json(const MatrixSummary& matrix) {
  const RowLengths& lengths = matrix.row_lengths;
  return {{"file", matrix.file},
          {"rows", matrix.rows},
          {"cols", matrix.cols},
          {"nnz", matrix.nnz},
          {"complex", matrix.is_complex},
          {"index_bits", matrix.index_bits},
          {"summed_entries", matrix.summed_entries},
          {"may_be_doubled", matrix.may_be_doubled},
          {"bandwidth", matrix.bandwidth},
          {"row_lengths", json::Object{{"least", lengths.least},
                                       {"median", lengths.median},
                                       {"mean", lengths.mean},
                                       {"most", lengths.most},
                                       {"deviation", lengths.deviation},
                                       {"empty_rows", lengths.empty_rows}}},
          {"bound", json::maybe_of(matrix.bound, bound_json)},
          {"x_reloads", json::list_of(matrix.reloads, reload_json)},
          {"pattern", json::list_of(matrix.pattern, [](const auto& row) { return json::list_of(row); })}};
}

MatrixSummary read_matrix_summary(const json::Field& matrix) {
  const json::Field lengths = matrix["row_lengths"];
  return {.file = matrix["file"].maybe<std::string>(),
          .rows = matrix["rows"].as<uint64_t>(),
          .cols = matrix["cols"].as<uint64_t>(),
          .nnz = matrix["nnz"].as<uint64_t>(),
          .is_complex = matrix["complex"].as<bool>(),
          .index_bits = matrix["index_bits"].as<int>(),
          .summed_entries = matrix["summed_entries"].as<uint64_t>(),
          .may_be_doubled = matrix["may_be_doubled"].as<bool>(),
          .bandwidth = matrix["bandwidth"].as<uint64_t>(),
          .row_lengths = {lengths["least"].as<uint64_t>(), lengths["median"].as<double>(),
                          lengths["mean"].as<double>(), lengths["most"].as<uint64_t>(),
                          lengths["deviation"].as<double>(), lengths["empty_rows"].as<uint64_t>()},
          .pattern = read_pattern(matrix["pattern"]),
          .bound = matrix["bound"].maybe(read_spmv_bound),
          .reloads = matrix["x_reloads"].list(read_reload)};
}

json::Object solve_json(const Solve& solve) {
  return {{"status", solve.status},         {"reason", solve.has_converged() ? json::Value() : solve.reason},
          {"iterations", solve.iterations}, {"residual", solve.residual},
          {"tolerance", solve.tolerance},   {"seconds", solve.seconds},
          {"jacobi", solve.jacobi},         {"rhs_file", solve.rhs_file}};
}

Solve read_solve(const json::Field& solve) {
  return {solve["status"].as<std::string>(),  solve["reason"].maybe<std::string>().value_or(""),
          solve["iterations"].as<uint64_t>(), solve["residual"].maybe<double>(),
          solve["tolerance"].as<double>(),    solve["seconds"].as<double>(),
          solve["jacobi"].as<bool>(),         solve["rhs_file"].maybe<std::string>()};
}

}  // namespace rafter
