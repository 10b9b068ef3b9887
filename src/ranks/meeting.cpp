#include "ranks/meeting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/files.hpp"
#include "ranks/folder_merge.hpp"
#include "ranks/joining.hpp"
#include "ranks/node.hpp"

namespace rafter::ranks {
namespace {

// One character for each rank, which says whether the latest report holds its part.
constexpr const char* merged_name = "merged";

bool is_marked(const std::string& marks, int rank) { return rank < std::ssize(marks) && marks[rank] == '1'; }

void sleep_seconds(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

}  // namespace

Meeting::Meeting(const std::filesystem::path& stem, const Rank& rank, Patience patience)
    : rank_(rank),
      patience_(patience),
      folder_(join_folder(stem, rank)),
      lookout_(folder_, patience.silence_seconds) {}

// Up to a thousand ranks, the whole job makes no more than 500 rounds a second of the shared file system.
double Meeting::period_seconds() const {
  return std::clamp(rank_.size / 500.0, patience_.silence_seconds / 20, patience_.silence_seconds / 5);
}

// A claim whose holder is gone is not removed, which two ranks could do in turn, but passed by for the next.
Meeting::Claim Meeting::claim(const std::string& task) {
  for (int attempt = 1;; ++attempt) {
    claimed_name_ = fmt::format("{}.claim-{}", task, attempt);
    const Folder::Creation creation = folder_.create(claimed_name_, std::to_string(rank_.number));
    if (creation == Folder::Creation::created) return Claim::won;
    if (creation == Folder::Creation::no_folder) return Claim::no_folder;
    const std::string text = folder_.read(claimed_name_).value_or("");
    int holder = -1;  // until it has written its number; if it never does, it counts as silent
    std::from_chars(text.data(), text.data() + text.size(), holder);
    if (!lookout_.is_gone(holder)) return Claim::held;
  }
}

Machine Meeting::share_roofs(const std::function<NodeRoofs()>& measure) {
  const std::string node = own_node();
  for (;;) {
    if (auto roofs = folder_.read_roofs(node)) return std::move(roofs->machine);
    if (claim(node_stem(node)) == Claim::held) {
      sleep_seconds(period_seconds() / 5);
    } else if (!folder_.read_roofs(node)) {
      const LaunchersCpus all_cpus(rank_);
      folder_.save_roofs(node, measure());
    }
  }
}

void Meeting::start_heartbeat() { heartbeat_.emplace(folder_, rank_.number, period_seconds()); }

bool Meeting::should_end() const { return heartbeat_->seconds_since_stop() >= patience_.end_seconds; }

std::variant<Folder::Listing, int> Meeting::await_parts(const Finish& finish) {
  const Stopwatch wait;
  std::map<int, uint64_t> first_beats;
  size_t started = folder_.list().started.size();
  // Ranks mostly end together, so the first looks come quickly.
  for (double pause = 0.005;; pause = std::min(1.2 * pause, period_seconds())) {
    const Folder::Listing listing = folder_.list();
    if (listing.started.size() > std::exchange(started, listing.started.size())) since_arrival_ = {};
    bool waits =
        std::ssize(listing.started) != rank_.size && since_arrival_.seconds() < patience_.start_seconds;
    for (const int rank : listing.started) {
      if (listing.finished.contains(rank) || lookout_.is_gone(rank)) continue;
      waits = true;
      if (wait.seconds() < patience_.handover_seconds || heartbeat_->seconds_since_stop() >= 0) continue;
      const uint64_t beats = read_presence(folder_, rank).value_or(Presence{}).beats;
      if (beats > first_beats.try_emplace(rank, beats).first->second) return rank;
    }
    // A rank may have saved its part and ended since the listing was made.
    if (!waits || heartbeat_->seconds_since_stop() > patience_.stop_seconds) return folder_.list();
    if (finish.is_interrupted()) raise_stop_flag(folder_);
    sleep_seconds(pause);
  }
}

void Meeting::merge(const Folder::Listing& listing, const Finish& finish) {
  if (listing.finished.empty()) return;
  const LaunchersCpus all_cpus(rank_);
  Profile profile = merge_folder(folder_, listing);
  const bool is_complete = profile.ranks->profiled == profile.ranks->count;
  if (!is_complete) {
    profile.notes.push_back(
        fmt::format("The ranks' own profiles stay in {}, for ranks that come later and for 'rafter report'.",
                    folder_.path().string()));
  }
  std::string marks(*listing.finished.rbegin() + 1, '0');
  for (const int rank : listing.finished) marks[rank] = '1';

  if (finish.deliver(std::move(profile)) && is_complete) {
    folder_.remove_all();
  } else {
    replace_file(folder_.path() / merged_name, marks);
  }
}

bool Meeting::has_unmerged_part() const {
  const std::string marks = folder_.read(merged_name).value_or("");
  return !std::ranges::all_of(folder_.list().finished, [&](int rank) { return is_marked(marks, rank); });
}

// Gives up the claim. False if a rank that ended meanwhile may have found it taken, and left.
bool Meeting::merge_or_hand_over(const Finish& finish) {
  std::optional<int> heir;
  if (has_unmerged_part()) {
    const auto awaited = await_parts(finish);
    if (const auto* listing = std::get_if<Folder::Listing>(&awaited)) merge(*listing, finish);
    if (const int* rank = std::get_if<int>(&awaited)) heir = *rank;
  }
  folder_.remove(claimed_name_);
  return heir ? !folder_.list().finished.contains(*heir) : !has_unmerged_part();
}

void Meeting::hand_in(Profile profile, const Finish& finish) {
  const bool has_died = profile.exit_status.value_or(0) != 0;
  folder_.save_part({rank_.number, rank_.size, own_node(), std::move(profile)});
  if (has_died) raise_stop_flag(folder_);

  for (const Stopwatch wait;;) {
    const Claim outcome = claim("merge");
    if (outcome == Claim::no_folder) return;
    if (outcome == Claim::won) {
      if (merge_or_hand_over(finish)) return;
      continue;
    }
    if (!has_died || wait.seconds() > 2 * patience_.stop_seconds) return;
    sleep_seconds(period_seconds() / 5);
    if (is_marked(folder_.read(merged_name).value_or(""), rank_.number)) return;
  }
}

}  // namespace rafter::ranks
