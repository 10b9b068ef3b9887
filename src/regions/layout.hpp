// The memory that Rafter shares with all processes of a program that has regions. It starts as zeros, and no
// one ever waits for another in it, so a process may die at any instruction.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <ctime>

namespace rafter::regions {

inline constexpr const char* recorder_variable = "RAFTER_REGIONS_RECORDER";
inline constexpr const char* memory_variable = "RAFTER_REGIONS_MEMORY";
inline constexpr const char* memory_link = "/memfd:rafter-regions (deleted)";

inline constexpr int most_name_bytes = 119;
inline constexpr int most_names = 1000;
inline constexpr int most_depth = 32;
inline constexpr int most_threads = 1024;  // alive at once

// Times are in ticks since `Shared::epoch_nanoseconds`, and take 48 bits: enough for 104 days.
inline constexpr int tick_nanoseconds = 32;
constexpr uint64_t pack(uint64_t ticks, uint16_t low) { return ticks << 16 | low; }
constexpr uint64_t ticks_in(uint64_t word) { return word >> 16; }
constexpr uint16_t low_of(uint64_t word) { return static_cast<uint16_t>(word); }

using NameId = uint16_t;
inline constexpr size_t name_places = 2048;

struct Name {
  std::atomic<uint64_t> hash;
  std::array<char, most_name_bytes> text;
  bool is_cut;
};

// A path is the list of the regions that a thread has open: a place in `Shared::paths`, plus 1.
using PathId = uint16_t;
inline constexpr PathId empty_path = 0, unknown_path = 0xffff;
constexpr uint32_t path_key(PathId outer, NameId name) { return uint32_t{outer} << 16 | (name + 1); }

// One region in one process.
struct alignas(64) Tally {
  std::atomic<uint64_t> key;
  std::atomic<uint64_t> open;  // the time up to which `wall_ticks` holds, and the threads that are inside
  std::atomic<uint64_t> calls;
  std::atomic<uint64_t> wall_ticks;
  std::atomic<uint64_t> thread_ticks;
  std::atomic<double> flops;
  std::atomic<double> bytes;
  std::atomic<uint64_t> last_ticks;
  std::atomic<uint64_t> first_ticks;
  std::atomic<uint64_t> paused_ticks;  // of its threads, beside `thread_ticks`
  std::atomic<uint64_t> stray_ends;
  std::atomic<uint64_t> bad_declarations;
  std::atomic<uint32_t> precisions;  // a bit for each number of <rafter/regions.h> that was declared
  std::atomic<uint32_t> levels;
};
constexpr uint64_t tally_key(int32_t process, NameId name) { return pack(process, name); }

struct OpenCall {
  NameId name;
  PathId path;
  uint32_t tally;
  uint64_t depth;  // of its recursion
  uint64_t calls;
  uint64_t begun_ticks;
  uint64_t begun_paused_ticks;
  double flops;
  double bytes;
};

struct ThreadOwner {
  std::atomic<int32_t> thread;
  std::atomic<int32_t> process;
  std::atomic<bool> is_worker;  // of OpenMP
};

struct ThreadLog {
  std::array<OpenCall, most_depth> open;
  std::array<std::atomic<uint64_t>, name_places / 64> entered_names;
  std::atomic<uint64_t> events_written;
  // A ring of the real times at which the path changed, and the new path. Rafter reads it every 40 ms.
  std::array<std::atomic<uint64_t>, 16384> events;
};

enum class Refusal { nameless, too_many_names, too_deep, too_many_threads, too_many_processes };
inline constexpr size_t refusal_kinds = 5;

struct Shared {
  uint64_t epoch_nanoseconds;
  // The regions' clock stops while Rafter holds the program up. Then this holds its reading and 1;
  // otherwise the ticks that it has lost, and 0.
  std::atomic<uint64_t> pause;
  std::atomic<uint32_t> names_used;
  std::atomic<uint32_t> threads_used;
  alignas(64) std::array<std::atomic<uint64_t>, refusal_kinds> refusals;
  std::array<Name, name_places> names;
  std::array<std::atomic<uint32_t>, 32768> paths;
  std::array<Tally, 65536> tallies;
  std::array<ThreadOwner, most_threads> owners;
  std::array<ThreadLog, most_threads> logs;

  uint64_t now_ticks() const {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec - epoch_nanoseconds) / tick_nanoseconds;
  }
};

}  // namespace rafter::regions
