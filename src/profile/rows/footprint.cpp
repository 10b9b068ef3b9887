#include "profile/rows/footprint.hpp"

#include <set>

namespace rafter::profile {
namespace {

uint64_t bytes_covered(std::vector<AddressRange> spans) {
  std::ranges::sort(spans);
  uint64_t bytes = 0, covered_until = 0;
  for (const AddressRange span : spans) {
    const uint64_t end = std::max(span.end, covered_until);
    bytes += end - std::max(span.begin, std::exchange(covered_until, end));
  }
  return bytes;
}

constexpr uint64_t page_bytes = 4096;

}  // namespace

void FootprintEstimate::add(const Frame& sampled, const SampleLog::RegisterSample& sample) {
  constexpr int most_samples = 1000;  // each decodes its block anew
  if (sampled.instruction == no_index || samples_ == most_samples) return;
  ++samples_;
  std::set<uint64_t> pages;
  for (const auto& [instruction, address] :
       isa::accesses_near(*sampled.function, sampled.instruction, sample.registers)) {
    // A sample lands just after the instruction that took the time.
    if (!address && instruction == sampled.instruction - 1) ++samples_after_unknown_address_;
    if (!address) continue;
    const AddressRange touched{
        *address, *address + std::max<uint64_t>(sampled.function->instructions[instruction].bytes, 1)};
    const bool is_new_page = pages.insert(*address / page_bytes).second;
    for (Seen* seen : {&threads_[sample.thread], &all_threads_}) {
      AddressRange& span =
          seen->spans.try_emplace({sampled.function, instruction, *address >> 30}, touched).first->second;
      span = {std::min(span.begin, touched.begin), std::max(span.end, touched.end)};
      if (is_new_page) ++seen->samples_by_page[*address / page_bytes];
    }
  }
}

// Spans are right for arrays, but far too large for a few scattered objects. There, pages that keep
// recurring show that few are left unseen (Chao's estimate, 1984).
uint64_t FootprintEstimate::Seen::bytes() const {
  std::vector<AddressRange> ranges;
  for (const auto& [access, span] : spans) ranges.push_back(span);
  const uint64_t spanned = bytes_covered(std::move(ranges));
  uint64_t once = 0, twice = 0;
  for (const auto& [page, samples] : samples_by_page) {
    once += samples == 1;
    twice += samples == 2;
  }
  const bool pages_recur = 4 * once < 3 * samples_by_page.size();
  return pages_recur
             ? std::min(spanned, (samples_by_page.size() + once * once / (2 * twice + 2)) * page_bytes)
             : spanned;
}

std::optional<Footprint> FootprintEstimate::result(double seconds_per_instruction) const {
  constexpr int fewest_samples = 10;  // ten addresses span four fifths of their range, on average
  // An access that was not seen matters only if the loop waits for it.
  constexpr double stalled_seconds = 0.5e-9;
  const bool waits_on_unknown =
      4 * samples_after_unknown_address_ > samples_ && seconds_per_instruction > stalled_seconds;
  if (samples_ < fewest_samples || waits_on_unknown) return std::nullopt;
  Footprint footprint{.bytes = all_threads_.bytes()};
  for (const auto& [thread, seen] : threads_) {
    footprint.bytes_per_thread =
        std::max(footprint.bytes_per_thread, std::min(seen.bytes(), footprint.bytes));
  }
  return footprint;
}

}  // namespace rafter::profile
