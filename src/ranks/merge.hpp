#pragma once

#include <memory>
#include <optional>
#include <string>

#include "schema/profile.hpp"

namespace rafter::ranks {

// Makes one profile of the profiles of an MPI job's ranks. It keeps sums, not the profiles.
class Merger {
 public:
  // `ranks` is the size of the job, or 0 if that is unknown.
  explicit Merger(int ranks);
  ~Merger();

  // Once for each rank, in any order. An `exit_status` other than 0 marks the rank as lost.
  void add(int rank, const std::string& node, Profile profile);
  // For a rank that started and left no profile. Ranks that are given to neither were not profiled.
  void add_vanished(int rank, const std::optional<std::string>& node);

  // For a size that becomes known later. The greatest holds.
  void set_size(int ranks);
  // How many threads a node can run at once. Without this, as many as the calling process may use.
  void set_threads(const std::string& node, int threads);

  // The result has no machine and no placements. Its command is that of the lowest rank.
  Profile finish();

 private:
  struct Sums;
  std::unique_ptr<Sums> sums_;
};

}  // namespace rafter::ranks
