#pragma once

#include "schema/bench.hpp"
#include "schema/json_reader.hpp"
#include "schema/json_writer.hpp"

namespace rafter {

inline constexpr const char* bench_format = "rafter.bench";
inline constexpr int bench_version = 1;

json::Value to_json(const Bench& bench);

// Throws UserError for a damaged or newer one.
Bench bench_from_json(const json::Field& document);

}  // namespace rafter
