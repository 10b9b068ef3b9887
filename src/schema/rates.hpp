#pragma once

#include <optional>

#include "base/units.hpp"
#include "schema/profile.hpp"

namespace rafter {

// Quotients of a profile's own figures. Each is empty where it is unknown or undefined.

inline std::optional<double> intensity(const Work& work) {
  if (work.core_bytes() == 0) return std::nullopt;
  return static_cast<double>(work.flops()) / static_cast<double>(work.core_bytes());
}

// The bytes that cross between a level and the one above it; for L1, the core bytes.
inline std::optional<uint64_t> bytes_at(const Loop& loop, Level level) {
  if (loop.work && level == Level::l1) return loop.work->core_bytes();
  if (!loop.traffic || !loop.traffic->levels.contains(level)) return std::nullopt;
  return loop.traffic->bytes(level);
}

inline std::optional<double> intensity_at(const Loop& loop, Level level) {
  const uint64_t bytes = bytes_at(loop, level).value_or(0);
  if (!loop.work || bytes == 0) return std::nullopt;
  return static_cast<double>(loop.work->flops()) / static_cast<double>(bytes);
}

inline std::optional<double> gflops(const Loop& loop) {
  if (!loop.has_rate()) return std::nullopt;
  return static_cast<double>(loop.work->flops()) / loop.seconds / giga;
}

inline std::optional<double> gbytes_per_s_at(const Loop& loop, Level level) {
  const auto bytes = bytes_at(loop, level);
  if (!loop.has_rate() || !bytes) return std::nullopt;
  return static_cast<double>(*bytes) / loop.seconds / giga;
}

inline std::optional<double> core_gbytes_per_s(const Loop& loop) { return gbytes_per_s_at(loop, Level::l1); }

inline std::optional<double> cycles_per_instruction(const Loop& loop, const Machine& machine) {
  if (!loop.has_rate() || !machine.clock_ghz || loop.work->instructions == 0) return std::nullopt;
  return loop.thread_seconds * *machine.clock_ghz * giga / static_cast<double>(loop.work->instructions);
}

inline double time_share(double thread_seconds, const Totals& total) {
  return total.thread_seconds > 0 ? thread_seconds / total.thread_seconds : 0;
}

// An even share for each rank could shorten the run by a tenth.
inline bool is_costly_imbalance(const RankSpread& spread, const Totals& total) {
  return spread.mean_seconds > 0 && spread.greatest_seconds - spread.mean_seconds > 0.1 * total.seconds;
}

// Why `gflops` is empty, if it is.
inline std::optional<std::string> why_no_rate(const Loop& loop, const Totals& total) {
  if (loop.has_rate()) return std::nullopt;
  if (loop.no_rate_reason) return loop.no_rate_reason;
  return loop.work ? "it was too short to time" : total.no_counts_reason.value_or("it was not counted");
}

}  // namespace rafter
