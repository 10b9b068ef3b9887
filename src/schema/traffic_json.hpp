#pragma once

#include "schema/json_reader.hpp"
#include "schema/json_writer.hpp"
#include "schema/streams.hpp"

namespace rafter {

// Traffic is several members of its row. Without it, each of them is null.
void append_traffic(json::Object& row, const std::optional<Traffic>& traffic, uint64_t flops);
std::optional<Traffic> read_traffic(const json::Field& row);

json::Object stream_json(const Stream& stream);
Stream read_stream(const json::Field& stream);

json::Object cache_geometry_json(const CacheGeometry& cache);
CacheGeometry read_cache_geometry(const json::Field& cache);

}  // namespace rafter
