#include "profile/rows/footprint.hpp"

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

}  // namespace

void FootprintEstimate::add(const Frame& sampled, const SampleLog::RegisterSample& sample) {
  constexpr int most_samples = 1000;  // each decodes its block anew
  if (sampled.instruction == no_index || ++samples_ > most_samples) return;
  for (const auto& [instruction, address] :
       isa::accesses_near(*sampled.function, sampled.instruction, sample.registers)) {
    const Access access{sampled.function, instruction};
    ++times_seen_[access];
    if (!address) continue;
    ++times_resolved_[access];
    const AddressRange touched{
        *address, *address + std::max<uint64_t>(sampled.function->instructions[instruction].bytes, 1)};
    AddressRange& span = spans_[sample.thread].try_emplace(access, touched).first->second;
    span = {std::min(span.begin, touched.begin), std::max(span.end, touched.end)};
  }
}

std::optional<Footprint> FootprintEstimate::result() const {
  // Ten addresses span four fifths of their range on average. One busy access unseen may be the one that
  // matters.
  constexpr int enough = 10;
  if (samples_ < enough) return std::nullopt;
  for (const auto& [access, seen] : times_seen_) {
    const auto resolved = times_resolved_.find(access);
    if (seen >= 2 * enough && (resolved == times_resolved_.end() || resolved->second < enough))
      return std::nullopt;
  }
  Footprint footprint;
  std::vector<AddressRange> all;
  for (const auto& [thread, by_access] : spans_) {
    std::vector<AddressRange> own;
    for (const auto& [access, span] : by_access) own.push_back(span);
    all.insert(all.end(), own.begin(), own.end());
    footprint.bytes_per_thread = std::max(footprint.bytes_per_thread, bytes_covered(std::move(own)));
  }
  footprint.bytes = bytes_covered(std::move(all));
  return footprint;
}

}  // namespace rafter::profile
