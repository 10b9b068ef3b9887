#pragma once

#include "schema/bench.hpp"
#include "schema/json_reader.hpp"
#include "schema/json_writer.hpp"

namespace rafter {

json::Object matrix_json(const MatrixSummary& matrix);
MatrixSummary read_matrix_summary(const json::Field& matrix);

json::Object solve_json(const Solve& solve);
Solve read_solve(const json::Field& solve);

}  // namespace rafter
