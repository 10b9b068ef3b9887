#pragma once

#include <optional>
#include <string>
#include <vector>

namespace rafter {

// A row's time over the ranks that were profiled. A rank without the row counts as 0.
struct RankSpread {
  double least_seconds = 0;
  double mean_seconds = 0;
  double greatest_seconds = 0;
  int least_rank = 0;
  int greatest_rank = 0;
  int count = 1;  // of the ranks that have the row
  int nodes = 1;  // that those ranks ran on
};

enum class RankFate {
  died,      // of a signal, or with a status other than 0
  stopped,   // from outside, as a launcher stops the others when one has died
  vanished,  // it started, and left no data that can be read
};

struct LostRank {
  int number = 0;
  std::optional<std::string> node;
  RankFate fate = RankFate::died;
  std::optional<int> exit_status;  // 128 + the number of a signal; empty if it vanished
};

// The MPI job that a profile was merged from.
struct Ranks {
  int count = 1;
  int profiled = 1;  // whose data the profile holds, those that died or were stopped included
  int nodes = 1;     // that those ran on
  std::vector<LostRank> lost;
  std::vector<int> not_profiled;  // no Rafter was started for them
};

}  // namespace rafter
