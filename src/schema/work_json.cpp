#include "schema/work_json.hpp"

#include <array>

#include "schema/rates.hpp"

namespace rafter {
namespace {

struct Count {
  const char* key;
  uint64_t Work::* member;
};

constexpr std::array counts{
    Count{"instructions", &Work::instructions},
    Count{"fma_flops", &Work::fma_flops},
    Count{"division_flops", &Work::division_flops},
    Count{"min_max_ops", &Work::min_max_ops},
    Count{"compare_ops", &Work::compare_ops},
    Count{"convert_ops", &Work::convert_ops},
    Count{"load_bytes", &Work::load_bytes},
    Count{"store_bytes", &Work::store_bytes},
    Count{"non_temporal_bytes", &Work::non_temporal_bytes},
};

json::Object flop_class_json(const std::pair<const FlopClass, uint64_t>& entry) {
  return {{"precision", entry.first.precision},
          {"vector_bits", entry.first.vector_bits},
          {"flops", entry.second}};
}

json::Object work_json(const Work& work) {
  json::Object members{{"flops", work.flops()},
                       {"flops_by_class", json::list_of(work.flops_by_class, flop_class_json)},
                       {"core_bytes", work.core_bytes()},
                       {"core_intensity", intensity(work)}};
  for (const auto& [key, member] : counts) members.push_back({key, work.*member});
  return members;
}

}  // namespace

void append_work(json::Object& row, const std::optional<Work>& work) {
  json::append(row, work_json(work.value_or(Work{})), work.has_value());
}

std::optional<Work> read_work(const json::Field& row) {
  if (row["flops"].is_null()) return std::nullopt;
  Work work;
  for (const auto& [key, member] : counts) work.*member = row[key].as<uint64_t>();
  for (const json::Field& entry : row["flops_by_class"].items()) {
    const FlopClass flop_class{entry["precision"].as<Precision>(), entry["vector_bits"].as<int>()};
    work.flops_by_class[flop_class] += entry["flops"].as<uint64_t>();
  }
  // A tool that holds numbers as doubles rounds each count above 2^53 on its own.
  const auto expect_sum = [&](const char* key, uint64_t sum, const char* parts) {
    const auto stated = row[key].as<uint64_t>();
    if (std::max(stated, sum) - std::min(stated, sum) > sum >> 48) row[key].fail(parts);
  };
  expect_sum("flops", work.flops(), "the sum of flops_by_class");
  expect_sum("core_bytes", work.core_bytes(), "the sum of load_bytes and store_bytes");
  return work;
}

}  // namespace rafter
