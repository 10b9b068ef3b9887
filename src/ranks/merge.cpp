#include "ranks/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/units.hpp"
#include "ranks/node.hpp"
#include "ranks/rank_notes.hpp"
#include "ranks/region_sums.hpp"
#include "ranks/row_sums.hpp"

namespace rafter::ranks {
namespace {

using RowKey = std::string;

// A nest's address is that of its first machine loop that ran, which may differ between ranks. Its place in
// the source does not. The function keeps a template's instances apart.
RowKey key_of(const Loop& loop) {
  const auto& [function, file, line] = loop.place;
  const auto kind = static_cast<int>(loop.kind);
  if (loop.kind == RowKind::generated) return fmt::format("{}\n{}", kind, function);
  if (loop.kind == RowKind::interpreter) return fmt::format("{}\n{}", kind, loop.module);
  if (!file) return fmt::format("{}\n{}\n{}", kind, loop.module, loop.address);
  return fmt::format("{}\n{}\n{}\n{}\n{}", kind, loop.module, function, *file, line.value_or(0));
}

// A stream names the row that used its lines last. While the ranks are summed, it does so by the key.
void rename_last_users(Loop& loop, const std::map<std::string, std::string>& new_names) {
  for (Stream& stream : loop.streams) {
    if (!stream.reuse || !stream.reuse->loop_id) continue;
    const auto found = new_names.find(*stream.reuse->loop_id);
    stream.reuse->loop_id = found == new_names.end() ? std::nullopt : std::optional(found->second);
  }
}

// The time of which `coverage` is a share.
double working_seconds(const Profile& profile) {
  double seconds = profile.total.thread_seconds;
  for (const OtherRow& row : profile.other) {
    if (row.kind != OtherKind::uncounted && row.kind != OtherKind::minor) seconds -= row.thread_seconds;
  }
  return std::max(seconds, 0.0);
}

bool was_ended_by(const LostRank& rank, int signal) {
  return rank.exit_status == exit_status::signal_base + signal;
}

// SIGKILL is a launcher's last word to the survivors, but also the kernel's to a rank that is out of memory.
void tell_stopped_from_dead(Ranks& ranks) {
  bool has_other_cause = false;
  int ended = 0;
  for (LostRank& rank : ranks.lost) {
    if (was_ended_by(rank, SIGTERM) || was_ended_by(rank, SIGINT) || was_ended_by(rank, SIGHUP))
      rank.fate = RankFate::stopped;
    has_other_cause = has_other_cause || (rank.fate == RankFate::died && !was_ended_by(rank, SIGKILL));
    ended += was_ended_by(rank, SIGKILL) ? 1 : 0;
  }
  if (!has_other_cause && (ended < ranks.profiled || ended == 1)) return;
  for (LostRank& rank : ranks.lost) {
    if (was_ended_by(rank, SIGKILL)) rank.fate = RankFate::stopped;
  }
}

// Ranks with different rows, as JITs make them, could give a document too large to read back.
void fold_shortest_loops(Profile& profile) {
  constexpr size_t most_rows = 1000;
  for (; profile.loops.size() > most_rows; profile.loops.pop_back()) {
    const Loop& loop = profile.loops.back();
    const OtherKind kind = loop.work ? OtherKind::minor : OtherKind::uncounted;
    auto row = std::ranges::find(profile.other, kind, &OtherRow::kind);
    if (row == profile.other.end()) row = profile.other.insert(row, {kind});
    row->thread_seconds += loop.thread_seconds;
    row->ranks.reset();
    if (loop.work && !row->work) row->work.emplace();
    if (loop.work) row->work->add(*loop.work);
  }
}

void make_ids_unique(std::vector<Loop>& loops) {
  std::set<std::string> taken;
  std::map<RowKey, std::string> ids;
  for (Loop& loop : loops) {
    std::string id = loop.id;
    for (int copy = 2; !taken.insert(id).second; ++copy) id = fmt::format("{}#{}", loop.id, copy);
    ids[key_of(loop)] = id;
    loop.id = id;
  }
  for (Loop& loop : loops) rename_last_users(loop, ids);
}

}  // namespace

struct Merger::Sums {
  int size = 0;
  Profile head;  // all but the rows and notes
  std::optional<int> lowest_rank;
  bool some_run_on = false;
  std::vector<int> rank_of_turn;
  std::vector<int> finished;
  std::vector<LostRank> lost;
  std::map<std::string, size_t> node_numbers;
  std::map<std::string, int> threads_by_node;
  std::map<std::string, int> ranks_by_node;
  std::map<RowKey, LoopSum> loops;
  std::map<OtherKind, OtherSum> other;
  RegionSums regions;
  WorkSum work;
  double working_seconds = 0;
  double covered_seconds = 0;
  NoteSet notes;
  std::map<std::string, std::vector<int>> uncounted_ranks;  // by reason

  bool admit(const Profile& profile);
  void add_totals(int rank, const Profile& profile);
  Ranks describe_ranks() const;
  void finish_totals(Profile& profile) const;
};

// A rank in which the limit never ran has its whole profile, which counts only if that is so for all ranks.
bool Merger::Sums::admit(const Profile& profile) {
  if (!profile.limit) return true;
  const double whole_seconds =
      (head.limit ? head.limit->whole_thread_seconds : 0) + profile.limit->whole_thread_seconds;
  const bool was_applied = head.limit && head.limit->is_applied;
  if (!was_applied && profile.limit->is_applied) {
    head.total = {};
    loops.clear();
    other.clear();
    regions = {};
    work = {};
    notes = {};
    uncounted_ranks.clear();
    working_seconds = covered_seconds = 0;
  }
  if (!was_applied) head.limit = profile.limit;
  head.limit->whole_thread_seconds = whole_seconds;
  return profile.limit->is_applied || !was_applied;
}

void Merger::Sums::add_totals(int rank, const Profile& profile) {
  if (!lowest_rank || rank < *lowest_rank) {
    lowest_rank = rank;
    head.command = profile.command;
    head.mode = profile.mode;
    head.sampler = profile.sampler;
    head.delay_seconds = profile.delay_seconds;
    head.recorded_at = std::max(head.recorded_at, profile.recorded_at);
  }
  const Totals& total = profile.total;
  head.total.seconds = std::max(head.total.seconds, total.seconds);
  head.total.thread_seconds += total.thread_seconds;
  head.total.samples += total.samples;
  head.total.counting_seconds = std::max(head.total.counting_seconds, total.counting_seconds);
  head.total.tracing_seconds = std::max(head.total.tracing_seconds, total.tracing_seconds);
  if (total.threads) head.total.threads = head.total.threads.value_or(0) + *total.threads;
  if (head.caches.empty()) head.caches = profile.caches;
  work.add(total.work, total.count_error);
  working_seconds += ranks::working_seconds(profile);
  covered_seconds += ranks::working_seconds(profile) * total.coverage.value_or(0);
  if (!total.work) uncounted_ranks[total.no_counts_reason.value_or("no reason was given")].push_back(rank);
}

Ranks Merger::Sums::describe_ranks() const {
  std::set<int> started(rank_of_turn.begin(), rank_of_turn.end());
  for (const LostRank& rank : lost) started.insert(rank.number);
  Ranks ranks{.count = std::max(size, started.empty() ? 0 : *started.rbegin() + 1),
              .profiled = static_cast<int>(rank_of_turn.size()),
              .nodes = static_cast<int>(node_numbers.size()),
              .lost = lost};
  for (int number = 0; number < ranks.count; ++number) {
    if (!started.contains(number)) ranks.not_profiled.push_back(number);
  }
  tell_stopped_from_dead(ranks);
  std::ranges::sort(ranks.lost, {}, [](const LostRank& rank) { return std::pair(rank.fate, rank.number); });
  return ranks;
}

void Merger::Sums::finish_totals(Profile& profile) const {
  const std::vector<LostRank>& by_fate = profile.ranks->lost;
  if (some_run_on) profile.exit_status.reset();
  if (!by_fate.empty() && by_fate.front().exit_status) {
    profile.exit_status = by_fate.front().exit_status;
    if (some_run_on) profile.notes.emplace_back("The ranks that were still running are profiled up to then.");
  }

  Totals& total = profile.total;
  total.work = work.work();
  total.count_error = work.error();
  if (!total.work) {
    total.no_counts_reason =
        uncounted_ranks.empty() ? "no rank left any data" : uncounted_ranks.begin()->first;
    return;
  }
  total.coverage = working_seconds > 0 ? std::min(covered_seconds / working_seconds, 1.0) : 0;
  for (const auto& [reason, numbers] : uncounted_ranks)
    profile.notes.push_back(fmt::format("Nothing was counted on {}: {}.", ranks_label(numbers), reason));
}

Merger::Merger(int ranks) : sums_(std::make_unique<Sums>()) { sums_->size = ranks; }

Merger::~Merger() = default;

void Merger::add(int rank, const std::string& node, Profile profile) {
  Sums& sums = *sums_;
  const Turn turn{.index = sums.rank_of_turn.size(),
                  .rank = rank,
                  .node = sums.node_numbers.emplace(node, sums.node_numbers.size()).first->second};
  sums.rank_of_turn.push_back(rank);
  ++sums.ranks_by_node[node];
  if (sums.admit(profile)) {
    sums.add_totals(rank, profile);
    sums.regions.add(turn, profile.regions);
    std::map<std::string, RowKey> keys;
    for (const Loop& loop : profile.loops) keys[loop.id] = key_of(loop);
    for (Loop& loop : profile.loops) {
      rename_last_users(loop, keys);
      // Not from `keys`: modules of one name can give two rows one id.
      sums.loops[key_of(loop)].add(turn, loop);
    }
    for (const OtherRow& row : profile.other) sums.other[row.kind].add(turn, row);
    for (const std::string& note : profile.notes) sums.notes.add(rank, note);
  }
  if (!profile.exit_status) sums.some_run_on = true;
  if (profile.exit_status == 0) sums.finished.push_back(rank);
  if (profile.exit_status.value_or(0) != 0)
    sums.lost.push_back({rank, node, RankFate::died, profile.exit_status});
}

void Merger::add_vanished(int rank, const std::optional<std::string>& node) {
  sums_->lost.push_back({rank, node, RankFate::vanished});
}

void Merger::set_size(int ranks) { sums_->size = std::max(sums_->size, ranks); }

void Merger::set_threads(const std::string& node, int threads) {
  sums_->threads_by_node[node] = std::max(threads, 1);
}

Profile Merger::finish() {
  const Sums& sums = *sums_;
  Profile profile = sums.head;
  profile.ranks = sums.describe_ranks();
  profile.notes = notes_on_losses(*profile.ranks, sums.finished);
  sums.finish_totals(profile);
  std::ranges::move(sums.notes.sentences(profile.ranks->profiled), std::back_inserter(profile.notes));

  std::vector<int> threads_of_node(sums.node_numbers.size(), own_threads());
  bool has_crowded_node = false;
  for (const auto& [node, number] : sums.node_numbers) {
    if (sums.threads_by_node.contains(node)) threads_of_node[number] = sums.threads_by_node.at(node);
    if (sums.ranks_by_node.at(node) <= threads_of_node[number] || std::exchange(has_crowded_node, true))
      continue;
    profile.notes.push_back(
        fmt::format("Node {} ran {} ranks on {}, so they took turns. A rank that yields its CPU while it "
                    "waits in MPI spends kernel time.",
                    node, sums.ranks_by_node.at(node), format_plural(threads_of_node[number], "thread")));
  }
  for (const auto& [key, sum] : sums.loops)
    profile.loops.push_back(sum.result(sums.rank_of_turn, threads_of_node));
  for (const auto& [kind, sum] : sums.other) profile.other.push_back(sum.result(sums.rank_of_turn));
  std::ranges::sort(profile.loops, std::greater{}, &Loop::seconds);
  profile.regions = sums.regions.result(sums.rank_of_turn);
  fold_shortest_loops(profile);
  make_ids_unique(profile.loops);
  return profile;
}

}  // namespace rafter::ranks
