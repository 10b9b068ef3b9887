#include "ranks/folder_merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ranks/merge.hpp"
#include "ranks/node.hpp"
#include "ranks/presence.hpp"

namespace rafter::ranks {
namespace {

std::string first_few(std::vector<std::string> names) {
  constexpr size_t most = 4;
  if (const size_t count = names.size(); count > most) {
    names.resize(most);
    names.push_back(fmt::format("{} more", count - most));
  }
  return join_words(names, "and");
}

bool differ_clearly(const Machine& first, const Machine& second) {
  constexpr double most_noise = 1.25;
  const auto tops_of = [](const Machine& machine) {
    std::pair<double, double> tops;
    for (const ComputeRoof& roof : machine.compute) tops.first = std::max(tops.first, roof.gflops);
    for (const MemoryRoof& roof : machine.memory) {
      if (roof.level == Level::dram) tops.second = std::max(tops.second, roof.gbytes_per_s);
    }
    return tops;
  };
  const auto differ = [](double one, double other) {
    return std::max(one, other) > most_noise * std::min(one, other);
  };
  const auto [gflops, bandwidth] = tops_of(first);
  const auto [other_gflops, other_bandwidth] = tops_of(second);
  return differ(gflops, other_gflops) || differ(bandwidth, other_bandwidth);
}

class FolderMerge {
 public:
  explicit FolderMerge(const Folder& folder) : folder_(folder) {}

  void add_part(int rank, std::future<Part> reading) {
    try {
      Part part = reading.get();
      merger_.set_size(part.size);
      const std::vector<std::string>& notes = notes_of_node(part.node);
      part.profile.notes.insert(part.profile.notes.end(), notes.begin(), notes.end());
      merger_.add(rank, part.node, std::move(part.profile));
    } catch (const UserError& error) {
      damage_.push_back(error.cause());
      add_vanished(rank);
    }
  }

  void add_vanished(int rank) {
    const std::optional<Presence> presence = read_presence(folder_, rank);
    merger_.add_vanished(rank, presence ? std::optional(presence->node) : std::nullopt);
  }

  Profile finish() {
    Profile profile = merger_.finish();
    if (profile.ranks->profiled == 0) fail_for_want_of_parts(profile.ranks->count > 0);
    if (!damage_.empty()) {
      profile.notes.push_back(fmt::format(
          "{} could not be read: {}.",
          damage_.size() == 1 ? "One file" : fmt::format("{} files", damage_.size()), first_few(damage_)));
    }
    if (!machine_) {
      profile.notes.emplace_back("The folder holds no roofs.");
      return profile;
    }
    profile.machine = *machine_;
    if (!unlike_nodes_.empty()) {
      profile.notes.push_back(fmt::format(
          "The roofs are those of {}. Those of {} differ by more than a quarter, so shares of a roof "
          "are rough.",
          machines_node_, first_few(unlike_nodes_)));
    }
    return profile;
  }

 private:
  [[noreturn]] void fail_for_want_of_parts(bool some_started) const {
    const std::string name = folder_.path();
    if (!damage_.empty())
      throw UserError(damage_.front() + ", and no other rank's can be read", "run the job again");
    if (some_started) {
      throw UserError(fmt::format("no rank has saved its profile in '{}'", name),
                      "wait for the job to end, or run it again");
    }
    throw UserError(fmt::format("'{}' is a folder that holds no ranks' profiles", name),
                    "name a file that --json wrote, or a folder that an MPI job left behind");
  }

  // Reads a node's roofs when its first rank comes.
  const std::vector<std::string>& notes_of_node(const std::string& node) {
    const auto [entry, is_new] = notes_by_node_.try_emplace(node);
    try {
      std::optional<NodeRoofs> roofs = is_new ? folder_.read_roofs(node) : std::nullopt;
      if (!roofs) return entry->second;
      entry->second = std::move(roofs->notes);
      merger_.set_threads(node, roofs->machine.threads);
      if (!machine_) {
        machine_ = std::move(roofs->machine);
        machines_node_ = node;
      } else if (differ_clearly(*machine_, roofs->machine)) {
        unlike_nodes_.push_back(node);
      }
    } catch (const UserError& error) {
      damage_.push_back(error.cause());
    }
    return entry->second;
  }

  const Folder& folder_;
  Merger merger_{0};
  std::map<std::string, std::vector<std::string>> notes_by_node_;
  std::optional<Machine> machine_;
  std::string machines_node_;
  std::vector<std::string> unlike_nodes_;
  std::vector<std::string> damage_;
};

}  // namespace

int reading_threads() {
  constexpr int most = 8;
  return std::min(own_threads(), most);
}

Profile merge_folder(const Folder& folder, const Folder::Listing& listing) {
  FolderMerge merge(folder);
  // Parsing takes most of the time, so a few parts are read ahead. They are added in order all the same.
  const int readers = reading_threads();
  std::deque<std::future<Part>> readings;
  auto unread = listing.finished.begin();
  for (const int rank : listing.finished) {
    for (; unread != listing.finished.end() && std::ssize(readings) <= readers; ++unread)
      readings.push_back(std::async(&Folder::read_part, &folder, *unread));
    merge.add_part(rank, std::move(readings.front()));
    readings.pop_front();
  }
  for (const int rank : listing.started) {
    if (!listing.finished.contains(rank)) merge.add_vanished(rank);
  }
  return merge.finish();
}

}  // namespace rafter::ranks
