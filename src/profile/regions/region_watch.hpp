#pragma once

#include <map>
#include <vector>

#include "profile/process/sampler.hpp"
#include "regions/board.hpp"
#include "regions/open_regions.hpp"

namespace rafter::profile {

struct RegionMark {
  regions::OpenRegions open;
  bool is_paused = false;  // the regions' clock stood still

  auto operator<=>(const RegionMark&) const = default;
};

// Passes samples on, each marked with the regions that it fell in.
class RegionWatch : public SampleSink {
 public:
  explicit RegionWatch(SampleSink& next) : next_(next) {}

  void add(const Sample& sample, AddressSpace& space) override;

  regions::Board& board() { return board_; }
  const regions::Board& board() const { return board_; }
  // By `Sample::region_mark`.
  const RegionMark& mark(uint32_t number) const { return marks_[number]; }

  void end_stretch() { recorded_ = board_.read_stretch(); }
  const regions::Recorded& recorded() const { return recorded_; }

 private:
  SampleSink& next_;
  regions::Board board_;
  std::vector<RegionMark> marks_{RegionMark{}};
  std::map<RegionMark, uint32_t> numbers_{{RegionMark{}, 0}};
  regions::Recorded recorded_;
};

}  // namespace rafter::profile
