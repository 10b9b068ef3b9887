#include "regions/open_regions.hpp"

#include <algorithm>
#include <optional>

namespace rafter::regions {
namespace {

PathId path_at(const ThreadLog& log, uint64_t ticks) {
  const uint64_t size = log.events.size(), written = log.events_written;
  const auto event = [&](uint64_t number) { return log.events[number % size].load(); };
  // The thread goes on writing over the oldest.
  const uint64_t oldest = written - std::min(written, size - size / 8);
  uint64_t first_later = oldest;
  for (uint64_t end = written; first_later < end;) {
    const uint64_t middle = first_later + (end - first_later) / 2;
    if (ticks_in(event(middle)) <= ticks) {
      first_later = middle + 1;
    } else {
      end = middle;
    }
  }
  if (first_later == oldest) return oldest == 0 ? empty_path : unknown_path;
  const PathId path = low_of(event(first_later - 1));
  return log.events_written - oldest < size ? path : unknown_path;
}

std::optional<std::vector<NameId>> names_at(const Shared& shared, const ThreadLog& log, uint64_t ticks) {
  std::vector<NameId> names;
  for (PathId path = path_at(log, ticks); path != empty_path;) {
    if (path > shared.paths.size() || names.size() == most_depth) return std::nullopt;
    const uint32_t key = shared.paths[path - 1];
    names.push_back(static_cast<NameId>((low_of(key) - 1) % name_places));
    path = static_cast<PathId>(key >> 16);
  }
  return names;
}

}  // namespace

OpenRegions open_regions(const Shared& shared, pid_t process, pid_t thread, double time_seconds) {
  const double nanoseconds = time_seconds * 1e9 - static_cast<double>(shared.epoch_nanoseconds);
  const auto ticks = static_cast<uint64_t>(std::max(nanoseconds / tick_nanoseconds, 0.0));
  const ThreadLog *own = nullptr, *main = nullptr;
  bool helps = true;
  for (size_t index = 0; index < std::min<size_t>(shared.threads_used, most_threads); ++index) {
    const ThreadOwner& owner = shared.owners[index];
    if (owner.process != process) continue;
    if (owner.thread == thread) {
      own = &shared.logs[index];
      helps = owner.is_worker;
    }
    if (owner.thread == process || (!main && !owner.is_worker)) main = &shared.logs[index];
  }
  const std::vector<NameId> none;
  auto own_names = own ? names_at(shared, *own, ticks) : none;
  auto helped_names = helps && main ? names_at(shared, *main, ticks) : none;
  if (!own_names || !helped_names) return {.is_known = false};
  // A worker that enters a region itself says for itself when it is inside.
  std::erase_if(*helped_names,
                [&](NameId name) { return own && (own->entered_names[name / 64] >> name % 64 & 1); });
  return {std::move(*own_names), std::move(*helped_names)};
}

}  // namespace rafter::regions
