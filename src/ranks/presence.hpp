#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <thread>

#include "ranks/folder.hpp"

namespace rafter::ranks {

// A rank's sign of life. It counts beats rather than giving a time, as the nodes' clocks may differ.
struct Presence {
  uint64_t beats = 0;  // none before its node has roofs
  pid_t process = 0;
  std::string pid_space;
  std::string node;

  static Presence own();
  std::string text() const;
};

std::optional<Presence> read_presence(const Folder& folder, int rank);

// Tells every rank to hand in what it has.
void raise_stop_flag(const Folder& folder);

// A thread that renews a rank's presence, and watches the stop flag on the way. It takes no signals.
class Heartbeat {
 public:
  Heartbeat(const Folder& folder, int rank, double period_seconds);

  // Below zero until the flag has been seen.
  double seconds_since_stop() const;

 private:
  void beat(const std::stop_token& token, const Folder& folder, int rank, double period_seconds);

  std::atomic<double> stop_seen_seconds_ = std::numeric_limits<double>::infinity();
  std::jthread thread_;
};

// Finds out, over repeated questions, which ranks are gone.
class Lookout {
 public:
  Lookout(const Folder& folder, double silence_seconds)
      : folder_(folder), silence_seconds_(silence_seconds) {}

  bool is_gone(int rank);

 private:
  struct Sighting {
    uint64_t beats = 0;
    double looked_seconds = 0;
    double silent_seconds = 0;
  };

  const Folder& folder_;
  double silence_seconds_;
  Presence own_ = Presence::own();
  std::map<int, Sighting> sightings_;
};

}  // namespace rafter::ranks
