#include "ranks/presence.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <sstream>

#include "base/process_table.hpp"
#include "base/timing.hpp"
#include "ranks/node.hpp"

namespace rafter::ranks {
namespace {

constexpr const char* stop_flag_name = "stop";

}  // namespace

Presence Presence::own() { return {.process = getpid(), .pid_space = own_pid_space(), .node = own_node()}; }

// Its length never changes, so that a reader finds every other field whole while it is being overwritten.
std::string Presence::text() const {
  return fmt::format("{:012}\n{}\n{}\n{}\n", beats, process, pid_space, node);
}

std::optional<Presence> read_presence(const Folder& folder, int rank) {
  std::istringstream lines(folder.read(presence_name(rank)).value_or(""));
  Presence presence;
  (lines >> presence.beats >> presence.process).ignore();
  std::getline(std::getline(lines, presence.pid_space), presence.node);
  return lines ? std::optional(presence) : std::nullopt;
}

void raise_stop_flag(const Folder& folder) { folder.create(stop_flag_name, ""); }

Heartbeat::Heartbeat(const Folder& folder, int rank, double period_seconds) {
  sigset_t all, original;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &original);
  thread_ =
      std::jthread([=, this](const std::stop_token& token) { beat(token, folder, rank, period_seconds); });
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
}

double Heartbeat::seconds_since_stop() const { return now_seconds() - stop_seen_seconds_; }

void Heartbeat::beat(const std::stop_token& token, const Folder& folder, int rank, double period_seconds) {
  Presence presence = Presence::own();
  std::mutex mutex;
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex);
  do {
    ++presence.beats;
    folder.overwrite(presence_name(rank), presence.text());
    if (seconds_since_stop() < 0 && folder.read(stop_flag_name)) stop_seen_seconds_ = now_seconds();
    alarm.wait_for(lock, token, std::chrono::duration<double>(period_seconds), [] { return false; });
  } while (!token.stop_requested());
}

bool Lookout::is_gone(int rank) {
  const std::optional<Presence> presence = read_presence(folder_, rank);
  const bool is_neighbour = presence && presence->node == own_.node && presence->pid_space == own_.pid_space;
  if (is_neighbour && TaskStat(presence->process).has_ended()) return true;

  const uint64_t beats = presence ? presence->beats : 0;
  const double now = now_seconds();
  Sighting& sighting = sightings_.try_emplace(rank, Sighting{beats, now}).first->second;
  // A long gap between two looks may be a suspension of the whole job, which is nobody's silence.
  constexpr double longest_gap_seconds = 3;
  sighting.silent_seconds += std::min(now - sighting.looked_seconds, longest_gap_seconds);
  sighting.looked_seconds = now;
  if (beats != sighting.beats) sighting = {beats, now};
  // Measuring a large node's roofs takes minutes at worst, and no rank of that node beats until then.
  constexpr double starting_factor = 30;
  return sighting.silent_seconds > silence_seconds_ * (beats == 0 ? starting_factor : 1);
}

}  // namespace rafter::ranks
