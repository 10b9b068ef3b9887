#pragma once

#include "ranks/row_sums.hpp"

namespace rafter::ranks {

// The regions of all ranks, matched by name.
class RegionSums {
 public:
  void add(const Turn& turn, std::span<const Region> regions);
  std::vector<Region> result(std::span<const int> rank_of_turn) const;

 private:
  struct Sum {
    Region region;
    SpreadSum spread;
    WorkSum counted;
    TrafficSum traffic;
    std::set<size_t> nodes;
    double rateless_seconds = 0;
    double uncounted_seconds = 0;
  };

  std::map<std::string, Sum> sums_;
};

}  // namespace rafter::ranks
