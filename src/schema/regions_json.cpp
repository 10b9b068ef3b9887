#include "schema/regions_json.hpp"

#include "schema/placement_json.hpp"
#include "schema/ranks_json.hpp"
#include "schema/rates.hpp"
#include "schema/traffic_json.hpp"
#include "schema/work_json.hpp"

namespace rafter {
namespace {

json::Object declared_json(const DeclaredWork& declared) {
  return {{"flops", declared.flops},
          {"bytes", declared.bytes},
          {"precision", declared.precision},
          {"level", declared.level}};
}

DeclaredWork read_declared(const json::Field& declared) {
  return {declared["flops"].as<uint64_t>(), declared["bytes"].as<uint64_t>(),
          declared["precision"].as<Precision>(), declared["level"].maybe<Level>()};
}

json::Value counted_json(const Region& region) {
  if (!region.counted) return {};
  json::Object members{{"count_error", region.count_error}};
  append_work(members, region.counted);
  append_traffic(members, region.row.traffic, region.counted->flops());
  return members;
}

}  // namespace

json::Object region_json(const Region& region) {
  const Loop& row = region.row;
  json::Object members{{"name", region.name()},
                       {"calls", region.calls},
                       {"unfinished_calls", region.unfinished_calls},
                       {"samples", row.samples}};
  json::append(
      members,
      {{"seconds", row.seconds}, {"thread_seconds", row.thread_seconds}, {"concurrency", row.concurrency()}},
      region.calls > 0);
  json::append(members, {{"ranks", json::maybe_of(row.ranks, rank_spread_json)},
                         {"declared", json::maybe_of(region.declared, declared_json)},
                         {"counted", counted_json(region)},
                         {"no_counts_reason", region.no_counts_reason},
                         {"rate_basis", row.has_rate() ? json::Value(region.declared ? "declared" : "counted")
                                                       : json::Value()},
                         {"gflops", gflops(row)},
                         {"gbytes_per_s", core_gbytes_per_s(row)},
                         {"intensity", row.work ? intensity(*row.work) : std::nullopt},
                         {"no_rate_reason", row.no_rate_reason}});
  append_placement(members, row.placement);
  members.push_back({"no_roof_reason", row.no_roof_reason});
  return members;
}

Region read_region(const json::Field& row) {
  Region region{.row = {.place = {row["name"].as<std::string>()},
                        .samples = row["samples"].as<uint64_t>(),
                        .seconds = row["seconds"].maybe<double>().value_or(0),
                        .thread_seconds = row["thread_seconds"].maybe<double>().value_or(0),
                        .no_rate_reason = row["no_rate_reason"].maybe<std::string>(),
                        .ranks = row["ranks"].maybe(read_rank_spread),
                        .placement = read_placement(row),
                        .no_roof_reason = row["no_roof_reason"].maybe<std::string>()},
                .calls = row["calls"].as<uint64_t>(),
                .unfinished_calls = row["unfinished_calls"].as<uint64_t>(),
                .declared = row["declared"].maybe(read_declared),
                .no_counts_reason = row["no_counts_reason"].maybe<std::string>()};
  if (const json::Field counted = row["counted"]; !counted.is_null()) {
    region.counted = read_work(counted);
    if (region.counted && !region.declared) region.row.traffic = read_traffic(counted);
    region.count_error = counted["count_error"].maybe<double>();
  }
  region.choose_work();
  if (region.row.placement && !region.row.has_rate()) row["bound"].fail("null in a region without a rate");
  return region;
}

json::Object limit_json(const Limit& limit) {
  return {{"kind", limit.kind},
          {"name", limit.name},
          {"applied", limit.is_applied},
          {"whole_thread_seconds", limit.whole_thread_seconds}};
}

Limit read_limit(const json::Field& limit) {
  return {limit["kind"].as<LimitKind>(), limit["name"].as<std::string>(), limit["applied"].as<bool>(),
          limit["whole_thread_seconds"].as<double>()};
}

}  // namespace rafter
