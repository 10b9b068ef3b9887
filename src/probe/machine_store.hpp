#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/file_descriptor.hpp"
#include "schema/machine.hpp"

namespace rafter::probe {

// $RAFTER_CACHE_DIR, else $XDG_CACHE_HOME/rafter, else ~/.cache/rafter. Empty if none of them is set.
std::filesystem::path cache_folder();

// The file that keeps the measurement of one machine and grant.
class MachineStore {
 public:
  MachineStore(const std::filesystem::path& folder, uint64_t fingerprint);

  const std::filesystem::path& path() const { return path_; }

  // Nothing if the file is missing, damaged or newer.
  std::optional<Machine> load() const;
  // Returns the cause if it could not be saved.
  std::optional<std::string> save(const Machine& machine) const;

  // Two measurements at once would each find half the machine. This waits until any other Rafter has let go
  // of what it returns, and calls `on_wait` first. It gives up after a while, or at once if there can be no
  // lock.
  FileDescriptor take_turn(const std::function<void()>& on_wait, double patience_seconds = 120) const;

 private:
  std::filesystem::path path_;
};

}  // namespace rafter::probe
