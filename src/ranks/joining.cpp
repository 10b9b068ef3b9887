#include "ranks/joining.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "base/error.hpp"
#include "ranks/presence.hpp"

namespace rafter::ranks {
namespace {

namespace fs = std::filesystem;

// 0 if there is none.
int latest_generation(const fs::path& first) {
  const std::string prefix = first.filename();
  int latest = 0;
  std::error_code error;
  for (fs::directory_iterator entry(first.parent_path(), error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    uint16_t generation = name == prefix ? 1 : 0;
    if (name.starts_with(prefix + '.')) {
      const char* last = name.data() + name.size();
      if (std::from_chars(name.data() + prefix.size() + 1, last, generation).ptr != last) continue;
    }
    latest = std::max<int>(latest, generation);
  }
  return latest;
}

// Without a job id, only its age tells a folder that was left behind from one whose ranks run in turn. A
// job that is just starting has no parts, so clocks that differ cannot split it.
bool is_long_finished(const Folder& folder, int rank) {
  constexpr std::chrono::seconds longest_pause(60);
  const Folder::Listing listing = folder.list();
  const std::string probe = fmt::format("now-{}", rank);
  if (listing.finished.empty() || folder.create(probe, "") == Folder::Creation::no_folder) return false;
  std::error_code error;
  const fs::file_time_type now = fs::last_write_time(folder.path() / probe, error);
  folder.remove(probe);
  return !error && std::ranges::all_of(listing.started, [&](int other) {
    return fs::last_write_time(folder.path() / presence_name(other), error) < now - longest_pause;
  });
}

}  // namespace

Folder join_folder(const fs::path& stem, const Rank& rank) {
  // A job's ranks run one build of Rafter, so they agree on the standard library's hash.
  const auto job =
      static_cast<uint32_t>(std::hash<std::string>{}(fmt::format("{} of {}", rank.job, rank.size)));
  const fs::path first = fmt::format("{}.ranks-{:08x}", fs::absolute(stem).string(), job);
  const int latest = latest_generation(first);
  for (int generation = std::max(latest, 1);; ++generation) {
    Folder folder(generation == 1 ? first : fs::path(fmt::format("{}.{}", first.string(), generation)));
    if (generation > latest && mkdir(folder.path().c_str(), 0777) != 0 && errno != EEXIST) {
      throw UserError(fmt::format("cannot make '{}', where the ranks meet: {}", folder.path().string(),
                                  std::strerror(errno)),
                      "give --json a file in a folder that every rank may write to");
    }
    if (rank.job.empty() && is_long_finished(folder, rank.number)) continue;
    if (folder.create(presence_name(rank.number), Presence::own().text()) == Folder::Creation::created)
      return folder;
  }
}

}  // namespace rafter::ranks
