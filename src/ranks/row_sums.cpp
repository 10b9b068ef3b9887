#include "ranks/row_sums.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/statistics.hpp"
#include "base/units.hpp"

namespace rafter::ranks {

namespace {

Traffic scaled(Traffic traffic, double factor) {
  for (auto& [level, part] : traffic.levels) {
    for (uint64_t* bytes : {&part.read_bytes, &part.written_bytes, &part.doubt_bytes})
      *bytes = static_cast<uint64_t>(static_cast<double>(*bytes) * factor);
  }
  return traffic;
}

}  // namespace

void SpreadSum::add(const Turn& turn, double seconds) {
  if (!latest_ || latest_->index != turn.index) {
    const size_t expected = latest_ ? latest_->index + 1 : 0;
    if (!missed_turn_ && turn.index != expected) missed_turn_ = expected;
    earlier_ = with_latest();
    latest_ = turn;
    latest_seconds_ = 0;
  }
  latest_seconds_ += seconds;
}

RankSpread SpreadSum::with_latest() const {
  RankSpread spread = earlier_;
  if (!latest_) return spread;
  if (spread.count == 0 || latest_seconds_ < spread.least_seconds) {
    spread.least_seconds = latest_seconds_;
    spread.least_rank = latest_->rank;
  }
  if (spread.count == 0 || latest_seconds_ > spread.greatest_seconds) {
    spread.greatest_seconds = latest_seconds_;
    spread.greatest_rank = latest_->rank;
  }
  spread.mean_seconds += latest_seconds_;
  ++spread.count;
  return spread;
}

RankSpread SpreadSum::result(std::span<const int> rank_of_turn, int nodes) const {
  RankSpread spread = with_latest();
  spread.nodes = nodes;
  if (spread.count < std::ssize(rank_of_turn)) {
    spread.least_seconds = 0;
    spread.least_rank = rank_of_turn[missed_turn_.value_or(spread.count)];
  }
  // Rounding must not put the mean of equal times outside them.
  spread.mean_seconds = std::clamp(spread.mean_seconds / static_cast<double>(rank_of_turn.size()),
                                   spread.least_seconds, spread.greatest_seconds);
  return spread;
}

void WorkSum::add(const std::optional<Work>& work, const std::optional<double>& error) {
  if (!work) return;
  if (!work_) work_.emplace();
  work_->add(*work);
  if (error)
    erring_instructions_ =
        erring_instructions_.value_or(0) + *error * static_cast<double>(work->instructions);
}

std::optional<double> WorkSum::error() const {
  if (!erring_instructions_) return std::nullopt;
  return *erring_instructions_ / static_cast<double>(std::max<uint64_t>(work_->instructions, 1));
}

void TrafficSum::add(const Loop& loop) {
  if (!loop.traffic || !loop.work) {
    reason_ = std::max(reason_, loop.no_traffic_reason);
    return;
  }
  const auto core_bytes = static_cast<double>(loop.work->core_bytes());
  for (const auto& [level, part] : loop.traffic->levels) {
    LevelTraffic& sum = traffic_.levels[level];
    sum = {sum.read_bytes + part.read_bytes, sum.written_bytes + part.written_bytes,
           sum.doubt_bytes + part.doubt_bytes};
  }
  core_bytes_ += core_bytes;
  traced_bytes_ += loop.traffic->traced_share * core_bytes;
  if (loop.streams.empty() || core_bytes <= streams_core_bytes_) return;
  streams_ = loop.streams;
  streams_core_bytes_ = core_bytes;
}

void TrafficSum::write_to(Loop& loop) const {
  if (traffic_.levels.empty()) {
    loop.no_traffic_reason = reason_;
    return;
  }
  const auto all_bytes = static_cast<double>(loop.work->core_bytes());
  loop.traffic = scaled(traffic_, core_bytes_ > 0 ? all_bytes / core_bytes_ : 1);
  loop.traffic->traced_share = all_bytes > 0 ? traced_bytes_ / all_bytes : 1;
  loop.streams = streams_;
  for (Stream& stream : loop.streams) {
    const double factor = all_bytes / streams_core_bytes_;
    stream.accesses = static_cast<uint64_t>(static_cast<double>(stream.accesses) * factor);
    stream.traffic = scaled(stream.traffic, factor);
  }
}

void LoopSum::add(const Turn& turn, const Loop& loop) {
  if (!lowest_rank_ || turn.rank < *lowest_rank_) {
    lowest_rank_ = turn.rank;
    sum_.id = loop.id;
    sum_.kind = loop.kind;
    sum_.place = loop.place;
    sum_.module = loop.module;
    sum_.address = loop.address;
  }
  sum_.last_line = std::max(sum_.last_line, loop.last_line);
  sum_.samples += loop.samples;
  sum_.thread_seconds += loop.thread_seconds;
  spread_.add(turn, loop.seconds);
  work_.add(loop.work, loop.count_error);
  traffic_.add(loop);
  add_evidence(turn, loop);

  OnNode& node = nodes_[turn.node];
  node.thread_seconds += loop.thread_seconds;
  if (loop.footprint) {
    node.footprint_bytes += loop.footprint->bytes;
    const Footprint largest = sum_.footprint.value_or(Footprint{});
    sum_.footprint = {
        .bytes_per_thread = std::max(largest.bytes_per_thread, loop.footprint->bytes_per_thread),
        .bytes = std::max(largest.bytes, node.footprint_bytes)};
  }
  if (!loop.work || loop.no_rate_reason) {
    Doubt& doubt = loop.work ? doubted_ : uncounted_;
    doubt.thread_seconds += loop.thread_seconds;
    if (loop.thread_seconds >= doubt.longest_seconds)
      doubt = {doubt.thread_seconds, loop.thread_seconds, turn.rank, loop.no_rate_reason};
  }
  for (const auto& [place, share] : loop.callers) caller_seconds_[place] += share * loop.thread_seconds;
  for (const Callee& callee : loop.callees) callee_seconds_[callee.function] += callee.thread_seconds;
  if (!loop.call_chain.empty()) chain_seconds_[loop.call_chain] += loop.thread_seconds;
}

void LoopSum::add_evidence(const Turn& turn, const Loop& loop) {
  if (const std::pair turns{loop.thread_seconds, turn.rank}; turns > longest_) {
    longest_ = turns;
    sum_.inner_loops = loop.inner_loops;
    sum_.thread_spread = loop.thread_spread;
  }
  if (loop.page_faults) sum_.page_faults = sum_.page_faults.value_or(0) + *loop.page_faults;
  if (loop.remote_share && loop.thread_seconds > 0) {
    remote_seconds_ += *loop.remote_share * loop.thread_seconds;
    located_seconds_ += loop.thread_seconds;
    sum_.remote_share = remote_seconds_ / located_seconds_;
  }
}

std::optional<std::string> LoopSum::why_no_rate() const {
  // Time without counts lowers the rate by its whole share; doubtful counts change it by less.
  constexpr double most_uncounted_share = 0.01;
  constexpr double most_doubted_share = 0.1;
  if (!work_.work()) return uncounted_.reason;
  if (uncounted_.thread_seconds > most_uncounted_share * sum_.thread_seconds) {
    return fmt::format("{} of its time is on ranks that did not count it, such as rank {}",
                       format_share(uncounted_.thread_seconds / sum_.thread_seconds), uncounted_.rank);
  }
  if (doubted_.thread_seconds <= most_doubted_share * sum_.thread_seconds) return std::nullopt;
  if (doubted_.thread_seconds > (1 - most_doubted_share) * sum_.thread_seconds) return doubted_.reason;
  return fmt::format("on rank {}, {}", doubted_.rank, *doubted_.reason);
}

Loop LoopSum::result(std::span<const int> rank_of_turn, std::span<const int> threads_of_node) const {
  Loop loop = sum_;
  loop.ranks = spread_.result(rank_of_turn, static_cast<int>(nodes_.size()));
  loop.seconds = loop.ranks->greatest_seconds;
  // Ranks that take turns on a core were not in the row at the same time.
  for (const auto& [node, sums] : nodes_)
    loop.seconds = std::max(loop.seconds, sums.thread_seconds / threads_of_node[node]);
  loop.work = work_.work();
  loop.count_error = work_.error();
  loop.no_rate_reason = why_no_rate();
  traffic_.write_to(loop);
  for (const auto& [place, seconds] : largest(caller_seconds_)) {
    loop.callers.push_back({place, seconds > 0 ? std::min(seconds / loop.thread_seconds, 1.0) : 0});
  }
  for (const auto& [name, seconds] : largest(callee_seconds_)) loop.callees.push_back({name, seconds});
  if (!chain_seconds_.empty()) loop.call_chain = largest(chain_seconds_).front().first;
  return loop;
}

void OtherSum::add(const Turn& turn, const OtherRow& row) {
  sum_.kind = row.kind;
  sum_.thread_seconds += row.thread_seconds;
  if (row.page_faults) sum_.page_faults = sum_.page_faults.value_or(0) + *row.page_faults;
  work_.add(row.work, std::nullopt);
  spread_.add(turn, row.thread_seconds);
  nodes_.insert(turn.node);
}

OtherRow OtherSum::result(std::span<const int> rank_of_turn) const {
  OtherRow row = sum_;
  row.work = work_.work();
  row.ranks = spread_.result(rank_of_turn, static_cast<int>(nodes_.size()));
  return row;
}

}  // namespace rafter::ranks
