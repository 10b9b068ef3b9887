#include "schema/traffic_json.hpp"

#include <bit>

namespace rafter {
namespace {

constexpr std::array outer_levels{Level::l2, Level::l3, Level::dram};

template <class Convert>
json::Object for_each_level(const Traffic& traffic, Convert convert) {
  json::Object members;
  for (const Level level : outer_levels) {
    const auto found = traffic.levels.find(level);
    members.push_back({std::string(name_of(level)),
                       found == traffic.levels.end() ? json::Value() : json::Value(convert(found->second))});
  }
  return members;
}

json::Object traffic_parts_json(const LevelTraffic& level) {
  return {{"read_bytes", level.read_bytes},
          {"written_bytes", level.written_bytes},
          {"doubt_bytes", level.doubt_bytes}};
}

std::map<Level, LevelTraffic> read_traffic_parts(const json::Field& parts) {
  std::map<Level, LevelTraffic> levels;
  for (const Level level : outer_levels) {
    const json::Field part = parts[name_of(level)];
    if (part.is_null()) continue;
    levels[level] = {part["read_bytes"].as<uint64_t>(), part["written_bytes"].as<uint64_t>(),
                     part["doubt_bytes"].as<uint64_t>()};
  }
  return levels;
}

json::Object reuse_json(const Reuse& reuse) {
  return {{"level", reuse.level},     {"share", reuse.share}, {"distance_bytes", reuse.distance_bytes},
          {"loop_id", reuse.loop_id}, {"own", reuse.is_own},  {"store", reuse.was_store}};
}

Reuse read_reuse(const json::Field& reuse) {
  return {reuse["level"].as<Level>(),
          reuse["share"].as<double>(),
          reuse["distance_bytes"].as<uint64_t>(),
          reuse["loop_id"].maybe<std::string>(),
          reuse["own"].as<bool>(),
          reuse["store"].as<bool>()};
}

}  // namespace

void append_traffic(json::Object& row, const std::optional<Traffic>& traffic, uint64_t flops) {
  const Traffic shown = traffic.value_or(Traffic{});
  const auto intensity_at = [&](const LevelTraffic& level) {
    return static_cast<double>(flops) / static_cast<double>(level.bytes());
  };
  json::append(row,
               {{"traffic", for_each_level(shown, [](const LevelTraffic& level) { return level.bytes(); })},
                {"traffic_intensity", for_each_level(shown, intensity_at)},
                {"traffic_parts", for_each_level(shown, traffic_parts_json)},
                {"traced_share", shown.traced_share}},
               traffic.has_value());
}

std::optional<Traffic> read_traffic(const json::Field& row) {
  if (row["traffic_parts"].is_null()) return std::nullopt;
  return Traffic{read_traffic_parts(row["traffic_parts"]), row["traced_share"].maybe<double>().value_or(0)};
}

json::Object stream_json(const Stream& stream) {
  return {{"line", stream.line},
          {"loop_address", stream.loop_address},
          {"loads", stream.loads},
          {"stores", stream.stores},
          {"non_temporal", stream.is_non_temporal},
          {"indexed", stream.is_indexed},
          {"access_bytes", stream.access_bytes},
          {"accesses", stream.accesses},
          {"stride_bytes", stream.stride_bytes},
          {"run_accesses", stream.run_accesses},
          {"first_address", stream.first_address},
          {"last_address", stream.last_address},
          {"array", stream.array},
          {"offset_bytes", stream.offset_bytes},
          {"split_share", stream.split_share},
          {"conflict_share", stream.conflict_share},
          {"falsely_shared_share", stream.falsely_shared_share},
          {"traffic_parts", for_each_level(stream.traffic, traffic_parts_json)},
          {"reuse", json::maybe_of(stream.reuse, reuse_json)}};
}

Stream read_stream(const json::Field& stream) {
  return {.line = stream["line"].maybe<int>(),
          .loop_address = stream["loop_address"].as<uint64_t>(),
          .loads = stream["loads"].as<bool>(),
          .stores = stream["stores"].as<bool>(),
          .is_non_temporal = stream["non_temporal"].as<bool>(),
          .is_indexed = stream["indexed"].as<bool>(),
          .access_bytes = stream["access_bytes"].positive<int>(),
          .accesses = stream["accesses"].as<uint64_t>(),
          .stride_bytes = stream["stride_bytes"].maybe<int64_t>(),
          .run_accesses = stream["run_accesses"].as<uint64_t>(),
          .first_address = stream["first_address"].as<uint64_t>(),
          .last_address = stream["last_address"].as<uint64_t>(),
          .array = stream["array"].as<int>(),
          .offset_bytes = stream["offset_bytes"].as<int64_t>(),
          .split_share = stream["split_share"].as<double>(),
          .conflict_share = stream["conflict_share"].as<double>(),
          .falsely_shared_share = stream["falsely_shared_share"].as<double>(),
          .traffic = {read_traffic_parts(stream["traffic_parts"])},
          .reuse = stream["reuse"].maybe(read_reuse)};
}

json::Object cache_geometry_json(const CacheGeometry& cache) {
  return {{"level", cache.level},           {"bytes", cache.bytes},         {"ways", cache.ways},
          {"line_bytes", cache.line_bytes}, {"instances", cache.instances}, {"victim", cache.is_victim}};
}

CacheGeometry read_cache_geometry(const json::Field& cache) {
  const CacheGeometry geometry{cache["level"].as<Level>(),         cache["bytes"].positive<uint64_t>(),
                               cache["ways"].positive<int>(),      cache["line_bytes"].positive<int>(),
                               cache["instances"].positive<int>(), cache["victim"].as<bool>()};
  if (geometry.level == Level::dram) cache["level"].fail("L1, L2 or L3");
  if (geometry.bytes > uint64_t{2} << 30) cache["bytes"].fail("at most 2 GiB");
  if (geometry.ways > 64) cache["ways"].fail("at most 64");
  if (geometry.line_bytes < 16 || geometry.line_bytes > 4096 ||
      !std::has_single_bit<unsigned>(geometry.line_bytes))
    cache["line_bytes"].fail("a power of two from 16 to 4096");
  return geometry;
}

}  // namespace rafter
