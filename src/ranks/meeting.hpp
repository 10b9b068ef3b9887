#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <variant>
#include "base/timing.hpp"
#include "ranks/folder.hpp"
#include "ranks/launcher.hpp"
#include "ranks/presence.hpp"

namespace rafter::ranks {

struct Patience {
  double start_seconds = 3;     // for a rank to appear, after the latest one that did
  double silence_seconds = 10;  // for a rank's next heartbeat
  double end_seconds = 1;       // for a program to end by itself, once another rank has died
  double stop_seconds = 60;     // for the other ranks' parts, likewise
  double handover_seconds = 2;  // for ranks that are still at work, before the merge is left to them
};

// One rank's part in giving a job one profile. Its members are called in the order in which they stand.
class Meeting {
 public:
  // Joins the job's folder, whose path starts with `stem`. Throws UserError if that cannot be written.
  Meeting(const std::filesystem::path& stem, const Rank& rank, Patience patience = {});

  // Gives this node's roofs, once it has them. One of its ranks calls `measure`, while the others sleep.
  Machine share_roofs(const std::function<NodeRoofs()>& measure);

  // Starts a thread.
  void start_heartbeat();

  // Whether this rank should hand in what it has, because another has died.
  bool should_end() const;

  struct Finish {
    // Gets the job's profile, on one rank only. Gives false if it may not have reached the user.
    std::function<bool(Profile)> deliver;
    std::function<bool()> is_interrupted;
  };
  // The first rank to call this waits for the others and merges, unless they are still at work: they may be
  // waiting for this one, which only its exit tells the launcher. A rank whose program died waits in any
  // case, since its exit would make the launcher kill the job.
  void hand_in(Profile profile, const Finish& finish);

 private:
  enum class Claim { won, held, no_folder };

  Claim claim(const std::string& task);
  // The parts, or a rank that is still at work.
  std::variant<Folder::Listing, int> await_parts(const Finish& finish);
  void merge(const Folder::Listing& listing, const Finish& finish);
  bool merge_or_hand_over(const Finish& finish);
  bool has_unmerged_part() const;
  double period_seconds() const;

  Rank rank_;
  Patience patience_;
  Stopwatch since_arrival_;
  Folder folder_;
  Lookout lookout_;
  std::string claimed_name_;
  std::optional<Heartbeat> heartbeat_;
};

}  // namespace rafter::ranks
