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
  std::optional<Footprint> result() const;

 private:
  using Access = std::pair<const Function*, int>;

  int samples_ = 0;
  std::map<Access, int> times_seen_;
  std::map<Access, int> times_resolved_;
  std::map<pid_t, std::map<Access, AddressRange>> spans_;
};

}  // namespace rafter::profile
