#include "profile/regions/region_watch.hpp"

namespace rafter::profile {

void RegionWatch::add(const Sample& sample, AddressSpace& space) {
  const regions::Shared* shared = board_.in_use();
  if (!shared || sample.is_deep) return next_.add(sample, space);
  RegionMark mark{regions::open_regions(*shared, sample.process, sample.thread, sample.time_seconds)};
  mark.is_paused = mark != RegionMark{} && board_.was_paused_at(sample.time_seconds);
  constexpr size_t most_marks = 50'000;
  if (marks_.size() >= most_marks && !numbers_.contains(mark)) mark = {.open = {.is_known = false}};
  const auto [number, is_new] = numbers_.try_emplace(mark, marks_.size());
  if (is_new) marks_.push_back(mark);
  Sample marked = sample;
  marked.region_mark = number->second;
  next_.add(marked, space);
}

}  // namespace rafter::profile
