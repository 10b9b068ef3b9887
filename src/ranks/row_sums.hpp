#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "schema/profile.hpp"

namespace rafter::ranks {

// Whose data is being added. Turns count from 0, and nodes are numbered as they first appear.
struct Turn {
  size_t index = 0;
  int rank = 0;
  size_t node = 0;
};

// A row's seconds on each rank, reduced as they come.
class SpreadSum {
 public:
  // Several calls in one turn add up.
  void add(const Turn& turn, double seconds);
  RankSpread result(std::span<const int> rank_of_turn, int nodes) const;

 private:
  RankSpread with_latest() const;

  RankSpread earlier_{.count = 0};  // of the turns before the latest, with their sum as `mean_seconds`
  std::optional<Turn> latest_;
  double latest_seconds_ = 0;
  std::optional<size_t> missed_turn_;
};

// Counts and their error. The ranks run the same code, so their errors do not cancel.
class WorkSum {
 public:
  void add(const std::optional<Work>& work, const std::optional<double>& error);
  const std::optional<Work>& work() const { return work_; }
  std::optional<double> error() const;

 private:
  std::optional<Work> work_;
  std::optional<double> erring_instructions_;
};

// Ranks whose bursts missed the row are taken to be like the others.
class TrafficSum {
 public:
  void add(const Loop& loop);
  // Fills in the merged row, which has its work.
  void write_to(Loop& loop) const;

 private:
  Traffic traffic_;
  double core_bytes_ = 0;  // of the ranks that have traffic
  double traced_bytes_ = 0;
  std::optional<std::string> reason_;
  std::vector<Stream> streams_;  // of the busiest rank that has any
  double streams_core_bytes_ = 0;
};

// One row of `loops` over all ranks.
class LoopSum {
 public:
  void add(const Turn& turn, const Loop& loop);
  Loop result(std::span<const int> rank_of_turn, std::span<const int> threads_of_node) const;

 private:
  struct OnNode {
    double thread_seconds = 0;
    uint64_t footprint_bytes = 0;
  };
  // The part of the row's time that has no counts, or counts that may not match it.
  struct Doubt {
    double thread_seconds = 0;
    double longest_seconds = 0;
    int rank = 0;  // with the longest, which gives the reason
    std::optional<std::string> reason;
  };

  void add_evidence(const Turn& turn, const Loop& loop);
  std::optional<std::string> why_no_rate() const;

  Loop sum_;
  std::optional<int> lowest_rank_;         // which names the row, so that the order of adding does not matter
  std::pair<double, int> longest_{-1, 0};  // the seconds and the rank whose code and threads stand for all
  double remote_seconds_ = 0;
  double located_seconds_ = 0;
  SpreadSum spread_;
  WorkSum work_;
  TrafficSum traffic_;
  Doubt uncounted_;
  Doubt doubted_;
  std::map<size_t, OnNode> nodes_;
  std::map<SourcePlace, double> caller_seconds_;
  std::map<std::string, double> callee_seconds_;
  std::map<std::vector<std::string>, double> chain_seconds_;
};

// One row of `other` over all ranks.
class OtherSum {
 public:
  void add(const Turn& turn, const OtherRow& row);
  OtherRow result(std::span<const int> rank_of_turn) const;

 private:
  OtherRow sum_;
  SpreadSum spread_;
  WorkSum work_;
  std::set<size_t> nodes_;
};

}  // namespace rafter::ranks
