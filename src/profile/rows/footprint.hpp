#pragma once

#include <map>
#include <optional>

#include "profile/rows/row_map.hpp"

namespace rafter::profile {

// How far apart the addresses lie that a row's samples were working on.
class FootprintEstimate {
 public:
  void add(const Frame& sampled, const SampleLog::RegisterSample& sample);
  // Nothing if the registers told too little.
  std::optional<Footprint> result(double seconds_per_instruction) const;

 private:
  // An instruction, and the GiB that it reached into: stack, heap and mappings lie far apart.
  using Access = std::tuple<const Function*, int, uint64_t>;

  // What some threads were seen to touch.
  struct Seen {
    std::map<Access, AddressRange> spans;
    std::map<uint64_t, int> samples_by_page;

    uint64_t bytes() const;
  };

  int samples_ = 0;
  int samples_after_unknown_address_ = 0;
  std::map<pid_t, Seen> threads_;
  Seen all_threads_;
};

}  // namespace rafter::profile
