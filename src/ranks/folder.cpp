#include "ranks/folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/files.hpp"
#include "ranks/launcher.hpp"
#include "schema/machine_json.hpp"
#include "schema/profile_json.hpp"

namespace rafter::ranks {
namespace {

constexpr const char* part_format = "rafter.rank";
constexpr int part_version = 1;

std::string part_name(int rank) { return fmt::format("rank-{}.json", rank); }

std::optional<int> rank_in_name(std::string_view name) {
  constexpr std::string_view prefix = "rank-";
  int rank = -1;
  if (name.starts_with(prefix)) std::from_chars(name.begin() + prefix.size(), name.end(), rank);
  return rank >= 0 && rank <= most_ranks ? std::optional(rank) : std::nullopt;
}

}  // namespace

std::string presence_name(int rank) { return fmt::format("rank-{}.alive", rank); }

std::string node_stem(const std::string& node) {
  std::string stem = "node-" + node;
  std::ranges::replace(stem, '/', '_');
  return stem;
}

Folder::Listing Folder::list() const {
  Listing listing;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path_, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const std::optional<int> rank = rank_in_name(name);
    if (!rank) continue;
    if (name == part_name(*rank)) listing.finished.insert(*rank);
    if (name == part_name(*rank) || name == presence_name(*rank)) listing.started.insert(*rank);
  }
  return listing;
}

void Folder::save_part(Part part) const {
  part.profile.machine = {};
  const json::Object document{{"format", part_format}, {"version", part_version},
                              {"rank", part.rank},     {"size", part.size},
                              {"node", part.node},     {"profile", to_json(part.profile, "")}};
  // Merging spends its time parsing, so the figures that follow from others are left out.
  const std::vector<std::string_view> derived{
      "basis",   "time_share",        "concurrency", "core_intensity", "gflops", "core_gbytes_per_s",
      "traffic", "traffic_intensity", "findings"};
  replace_file(path_ / part_name(part.rank), json::to_compact_text(document, derived));
}

Part Folder::read_part(int rank) const {
  const json::Field document = json::Field::read(path_ / part_name(rank));
  document.expect_format(part_format, part_version);
  if (document["rank"].as<int>() != rank) document["rank"].fail(std::to_string(rank));
  if (document["size"].as<int>() > most_ranks) document["size"].fail(fmt::format("at most {}", most_ranks));
  return {.rank = rank,
          .size = document["size"].as<int>(),
          .node = document["node"].as<std::string>(),
          .profile = profile_from_json(document["profile"])};
}

void Folder::save_roofs(const std::string& node, const NodeRoofs& roofs) const {
  const json::Object document{{"machine", to_json(roofs.machine)}, {"notes", json::list_of(roofs.notes)}};
  replace_file(path_ / (node_stem(node) + ".json"), json::to_text(document));
}

std::optional<NodeRoofs> Folder::read_roofs(const std::string& node) const {
  const std::string name = node_stem(node) + ".json";
  if (!has(name)) return std::nullopt;
  const json::Field document = json::Field::read(path_ / name);
  return NodeRoofs{machine_from_json(document["machine"]), document["notes"].list<std::string>()};
}

Folder::Creation Folder::create(const std::string& name, std::string_view content) const {
  const FileDescriptor file(open((path_ / name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file && write_all(file.get(), content)) return Creation::created;
  if (errno == EEXIST) return Creation::exists;
  if (errno == ENOENT || errno == ESTALE) return Creation::no_folder;
  throw UserError(
      fmt::format("cannot write in '{}', where the ranks meet: {}", path_.string(), std::strerror(errno)),
      "give --json a file in a folder that every rank may write to");
}

bool Folder::has(const std::string& name) const {
  // NFS remembers for up to a minute that a name was missing, unless its folder is opened anew.
  const FileDescriptor folder(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return folder && faccessat(folder.get(), name.c_str(), F_OK, 0) == 0;
}

std::optional<std::string> Folder::read(const std::string& name) const {
  return has(name) ? try_read_file(path_ / name) : std::nullopt;
}

void Folder::overwrite(const std::string& name, std::string_view content) const {
  const FileDescriptor file(open((path_ / name).c_str(), O_WRONLY | O_CLOEXEC));
  if (file) write_all(file.get(), content);
}

void Folder::remove(const std::string& name) const { unlink((path_ / name).c_str()); }

void Folder::remove_all() const {
  const std::filesystem::path doomed = path_.string() + "-merged";
  std::error_code error;
  std::filesystem::rename(path_, doomed, error);
  std::filesystem::remove_all(error ? path_ : doomed, error);
}

}  // namespace rafter::ranks
