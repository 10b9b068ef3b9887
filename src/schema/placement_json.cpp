#include "schema/placement_json.hpp"

namespace rafter {
namespace {

json::Object compute_json(const ComputeLimit& roof) {
  return {{"gflops", roof.gflops}, {"fraction", roof.fraction}, {"spread", roof.spread}};
}

ComputeLimit read_compute_limit(const json::Field& roof) {
  return {roof["gflops"].positive<double>(), roof["fraction"].as<double>(), roof["spread"].as<double>()};
}

json::Object ceiling_json(const Ceiling& ceiling) {
  return {{"kind", ceiling.kind},
          {"vector_bits", ceiling.vector_bits},
          {"gflops", ceiling.gflops},
          {"fraction", ceiling.fraction}};
}

Ceiling read_ceiling(const json::Field& ceiling) {
  return {ceiling["kind"].as<ComputeKind>(), ceiling["vector_bits"].as<int>(),
          ceiling["gflops"].positive<double>(), ceiling["fraction"].as<double>()};
}

json::Object memory_json(const MemoryLimit& roof) {
  return {{"level", roof.level},
          {"pattern", roof.pattern},
          {"in_place", roof.in_place},
          {"core_gbytes_per_s", roof.core_gbytes_per_s},
          {"fraction", roof.fraction},
          {"spread", roof.spread},
          {"gbytes_per_s", roof.gbytes_per_s}};
}

MemoryLimit read_memory_limit(const json::Field& roof) {
  return {roof["level"].as<Level>(),           roof["pattern"].as<Pattern>(),
          roof["in_place"].as<bool>(),         roof["core_gbytes_per_s"].positive<double>(),
          roof["fraction"].as<double>(),       roof["spread"].as<double>(),
          roof["gbytes_per_s"].maybe<double>()};
}

}  // namespace

void append_placement(json::Object& row, const std::optional<Placement>& placement) {
  const Placement shown = placement.value_or(Placement{});
  const json::Object members{{"bound", bound_name(shown)},
                             {"bound_certain", shown.certain},
                             {"roof_fraction", shown.roof_fraction},
                             {"standing", shown.standing},
                             {"compute_roof", json::maybe_of(shown.compute, compute_json)},
                             {"memory_roof", json::maybe_of(shown.memory, memory_json)},
                             {"ceiling", json::maybe_of(shown.ceiling, ceiling_json)}};
  json::append(row, members, placement.has_value());
}

std::optional<Placement> read_placement(const json::Field& row) {
  if (row["bound"].is_null()) return std::nullopt;
  const Placement placement{.memory_bound = from_name<Level>(row["bound"].as<std::string>()),
                            .roof_fraction = row["roof_fraction"].as<double>(),
                            .standing = row["standing"].as<Standing>(),
                            .certain = row["bound_certain"].as<bool>(),
                            .compute = row["compute_roof"].maybe(read_compute_limit),
                            .ceiling = row["ceiling"].maybe(read_ceiling),
                            .memory = row["memory_roof"].maybe(read_memory_limit)};
  if (row["bound"].as<std::string>() != bound_name(placement))
    row["bound"].fail("compute, L1, L2, L3 or DRAM");
  if (placement.memory_bound && !placement.memory) row["memory_roof"].fail("an object");
  if (!placement.memory_bound && !placement.compute) row["compute_roof"].fail("an object");
  return placement;
}

}  // namespace rafter
