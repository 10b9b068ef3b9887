#include "probe/machine_store.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdlib>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/timing.hpp"
#include "schema/machine_json.hpp"

namespace rafter::probe {
namespace {

namespace fs = std::filesystem;

// Raise this when a change to the method moves the figures, so that older measurements are not used.
constexpr int method_version = 1;

fs::path folder_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

}  // namespace

fs::path cache_folder() {
  if (fs::path folder = folder_in("RAFTER_CACHE_DIR"); !folder.empty()) return folder;
  if (const fs::path folder = folder_in("XDG_CACHE_HOME"); folder.is_absolute()) return folder / "rafter";
  if (const fs::path folder = folder_in("HOME"); !folder.empty()) return folder / ".cache/rafter";
  return {};
}

MachineStore::MachineStore(const fs::path& folder, uint64_t fingerprint) {
  if (folder.empty()) return;
  path_ = folder / fmt::format("machine-{}-{:016x}.json", method_version, fingerprint);
  std::error_code shows_on_saving;
  fs::create_directories(folder, shows_on_saving);
}

std::optional<Machine> MachineStore::load() const {
  try {
    std::error_code error;
    if (!fs::is_regular_file(path_, error)) return std::nullopt;
    return machine_from_json(json::Field::read(path_));
  } catch (const UserError&) {
    return std::nullopt;
  }
}

std::optional<std::string> MachineStore::save(const Machine& machine) const {
  if (path_.empty()) return "HOME is not set";
  try {
    replace_file(path_, json::to_text(to_json(machine)));
    return std::nullopt;
  } catch (const UserError& error) {
    return error.cause();
  }
}

FileDescriptor MachineStore::take_turn(const std::function<void()>& on_wait, double patience_seconds) const {
  if (path_.empty()) return {};
  FileDescriptor lock(
      open(fs::path(path_).replace_extension(".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  const auto is_taken = [&] { return flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; };
  if (!is_taken()) return lock;
  on_wait();
  for (const Stopwatch wait; is_taken() && wait.seconds() < patience_seconds;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return lock;
}

}  // namespace rafter::probe
