// A row that has the kernel map and clear fresh pages for much of the run.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "diagnose/memory/streams.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/time_model.hpp"
#include "diagnose/wording.hpp"
#include "model/memory_limit.hpp"

namespace rafter::diagnose {
namespace {

constexpr uint64_t fault_bytes = 4096;

// A library's loop, such as memset's, is known to its user by who calls it.
std::string faulting_place(const Loop& loop) {
  if (!is_installed_code(loop) || loop.callers.empty() || is_nameless(loop.callers.front().place.function))
    return where(loop);
  return fmt::format("{}, called from {},", where(loop),
                     where_within({.kind = RowKind::function, .place = loop.callers.front().place}));
}

// The first use still faults. And a page that the kernel has just cleared is in cache, while one that is kept
// may have to come from DRAM.
double seconds_with_reuse(const Subject& row, uint64_t fresh_bytes, double kernel_seconds,
                          double storing_seconds) {
  const Footprint& footprint = *row.loop.footprint;
  const bool stays_cached =
      model::level_holding(footprint, row.loop.concurrency(), row.profile.machine) != Level::dram;
  return std::max(row.loop.seconds, stays_cached ? 0 : storing_seconds / streaming_efficiency) +
         kernel_seconds * static_cast<double>(footprint.bytes) / static_cast<double>(fresh_bytes);
}

}  // namespace

std::optional<Advice> page_faults(const Subject& row) {
  const auto kernel = std::ranges::find(row.profile.other, OtherKind::kernel, &OtherRow::kind);
  if (!row.loop.page_faults || kernel == row.profile.other.end() || kernel->page_faults.value_or(0) == 0)
    return std::nullopt;
  // Clearing, mapping and later freeing a small page takes 0.25 to 4 us, the most in a VM. Where a fault
  // seems to cost more, the kernel's time is that of huge pages, of the disk or of system calls.
  constexpr double most_fault_seconds = 10e-6;
  const double fault_seconds = kernel->thread_seconds / static_cast<double>(*kernel->page_faults);
  if (fault_seconds > most_fault_seconds) return std::nullopt;
  const uint64_t faults = std::min(*row.loop.page_faults, *kernel->page_faults);
  const double seconds = fault_seconds * static_cast<double>(faults) / row.loop.concurrency();

  // Every program touches its memory once. Only that which it keeps giving back can be kept.
  const uint64_t bytes = faults * fault_bytes;
  const bool is_repeated = row.loop.footprint && bytes > 3 * row.loop.footprint->bytes;
  const double least_share = is_repeated ? 0.05 : 0.25;
  if (seconds < least_share * row.profile.total.seconds) return std::nullopt;
  const auto stores = row.roofs.find(Level::dram, Pattern::store);
  const double storing_seconds = stores ? static_cast<double>(bytes) / giga / stores->core_gbytes_per_s : 0;
  const double seconds_after = is_repeated ? seconds_with_reuse(row, bytes, seconds, storing_seconds)
                                           : row.loop.seconds + storing_seconds;
  const double seconds_before = std::min(row.loop.seconds + seconds, row.profile.total.seconds);
  return Advice{
      .evidence =
          fmt::format("{} takes {} page faults, which cost the kernel {}: it gets {} of fresh pages{}.",
                      faulting_place(row.loop), format_count(static_cast<double>(faults)),
                      format_seconds(seconds), format_size(bytes),
                      is_repeated ? " for " + format_size(row.loop.footprint->bytes) + " of data" : ""),
      .change =
          is_repeated
              ? "Allocate that memory once and reuse it, in place of freeing it each time."
              : "If it frees and allocates that memory again, keep it. Otherwise ask for huge pages, with "
                "madvise(MADV_HUGEPAGE) or GLIBC_TUNABLES=glibc.malloc.hugetlb=1.",
      .speedup = seconds_before / seconds_after,
      .seconds = seconds_before};
}

}  // namespace rafter::diagnose
