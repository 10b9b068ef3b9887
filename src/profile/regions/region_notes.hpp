#pragma once

#include <map>
#include <string>
#include <vector>

#include "regions/board.hpp"

namespace rafter::profile {

// Tells what a program did wrong with its regions, in one sentence for each kind of fault.
class RegionNotes {
 public:
  explicit RegionNotes(const regions::Recorded& recorded) : recorded_(recorded) {}

  void add(const regions::RecordedRegion& region, const regions::Calls& calls);
  std::vector<std::string> sentences() const;

 private:
  enum class Fault { unfinished, stray_end, never_begun, bad_declaration, mixed, cut_name, brief };

  const regions::Recorded& recorded_;
  std::map<Fault, std::vector<std::string>> names_;
};

// "'a', 'b', 'c' and 4 more".
std::string quoted_names(const std::vector<std::string>& names);

}  // namespace rafter::profile
