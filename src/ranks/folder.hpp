#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "schema/profile.hpp"

namespace rafter::ranks {

// What one rank contributes to the job's profile.
struct Part {
  int rank = 0;
  int size = 0;  // of the job, if it is known
  std::string node;
  Profile profile;  // its machine is not saved: that is kept once for each node
};

struct NodeRoofs {
  Machine machine;
  std::vector<std::string> notes;
};

// The files through which a job's ranks meet. All that is done here is safe on NFS and Lustre: files are
// created exclusively or renamed into place, and none is locked or kept open.
class Folder {
 public:
  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}
  const std::filesystem::path& path() const { return path_; }

  struct Listing {
    std::set<int> started;
    std::set<int> finished;  // those that saved a part
  };
  Listing list() const;

  // These throw UserError.
  void save_part(Part part) const;
  Part read_part(int rank) const;
  void save_roofs(const std::string& node, const NodeRoofs& roofs) const;
  std::optional<NodeRoofs> read_roofs(const std::string& node) const;  // nothing if they are not there yet

  // Small files. Of all who create one, exactly one succeeds. Any failure but these two is a UserError.
  enum class Creation { created, exists, no_folder };
  Creation create(const std::string& name, std::string_view content) const;
  std::optional<std::string> read(const std::string& name) const;
  // In place, and only if the file exists.
  void overwrite(const std::string& name, std::string_view content) const;
  void remove(const std::string& name) const;

  // The folder is gone at once for all who look for it.
  void remove_all() const;

 private:
  bool has(const std::string& name) const;

  std::filesystem::path path_;
};

// The names of a rank's sign of life, and of what belongs to a node.
std::string presence_name(int rank);
std::string node_stem(const std::string& node);

}  // namespace rafter::ranks
