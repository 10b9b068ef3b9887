// Runs inside the profiled program, which loads it through <rafter/regions.h>. Whatever it is given, it must
// not block, allocate, fail or change errno.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "rafter/regions.h"
#include "regions/layout.hpp"

extern "C" __attribute__((weak, visibility("default"))) int omp_get_thread_num();

namespace rafter::regions {
namespace {

constexpr int nowhere = -1;

Shared* shared = nullptr;
std::atomic<int32_t>* known_process = nullptr;  // in a page that the kernel clears at a fork

struct Own {
  ThreadLog* log;
  int32_t process;
  int depth;
  int forgiven_ends;  // of calls that were refused, or begun before a fork
  bool is_busy;       // a signal handler's calls are then dropped
};
// Any other model would allocate.
[[gnu::tls_model("initial-exec")]] thread_local Own own;

// On another node, to which a launcher passed the variable on, the path may mean any file.
bool is_rafters_memory(const char* path) {
  std::array<char, 64> link{};
  return path && readlink(path, link.data(), link.size() - 1) > 0 && strcmp(link.data(), memory_link) == 0;
}

[[gnu::constructor]] void attach() {
  const char* path = getenv(memory_variable);
  const int file = is_rafters_memory(path) ? open(path, O_RDWR | O_CLOEXEC) : nowhere;
  if (file == nowhere) return;
  void* memory = lseek(file, 0, SEEK_END) == sizeof(Shared)
                     ? mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED) return;
  madvise(memory, sizeof(Shared), MADV_DONTDUMP);
  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page != MAP_FAILED && madvise(page, 1, MADV_WIPEONFORK) == 0)
    known_process = static_cast<std::atomic<int32_t>*>(page);
  shared = static_cast<Shared*>(memory);
}

int32_t own_process() {
  if (!known_process) return getpid();
  if (*known_process == 0) *known_process = getpid();
  return *known_process;
}

void refuse(Refusal why) { ++shared->refusals[static_cast<size_t>(why)]; }

struct Place {
  int index = nowhere;
  bool is_new = false;
};

// Open addressing. `key` is not 0.
template <class Key, class KeyAt>
Place place_of(Key key, size_t places, KeyAt key_at, bool may_add = true) {
  constexpr size_t most_probes = 200;
  const size_t first = key * 0x9e3779b97f4a7c15 >> 40;
  for (size_t probe = first; probe < first + most_probes; ++probe) {
    const auto index = static_cast<int>(probe % places);
    Key found = *key_at(index);
    if (found == 0 && !may_add) break;
    if (found == 0 && key_at(index)->compare_exchange_strong(found, key)) return {index, true};
    if (found == key) return {index};
  }
  return {};
}

// Names are told apart by their FNV-1a hashes alone, so nobody waits for another's text.
int name_of(const char* text, int length) {
  const size_t size = text ? strnlen(text, std::min<size_t>(length, most_name_bytes + 1)) : 0;
  if (size == 0) return refuse(Refusal::nameless), nowhere;
  const size_t kept = std::min<size_t>(size, most_name_bytes);
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < kept; ++i) hash = (hash ^ static_cast<uint8_t>(text[i])) * 0x100000001b3;
  const Place place = place_of(
      hash | uint64_t{1} << 63, name_places, [](int index) { return &shared->names[index].hash; },
      shared->names_used < most_names);
  if (place.index == nowhere) return refuse(Refusal::too_many_names), nowhere;
  Name& name = shared->names[place.index];
  if (size > kept) name.is_cut = true;
  if (place.is_new) {
    memcpy(name.text.data(), text, kept);
    ++shared->names_used;
  }
  return place.index;
}

Tally* tally_of(NameId name) {
  const Place place = place_of(tally_key(own.process, name), shared->tallies.size(),
                               [](int index) { return &shared->tallies[index].key; });
  if (place.index == nowhere) return refuse(Refusal::too_many_processes), nullptr;
  if (place.is_new) shared->tallies[place.index].first_ticks = shared->now_ticks();
  return &shared->tallies[place.index];
}

PathId path_of(int depth, NameId name) {
  const PathId outer = depth == 0 ? empty_path : own.log->open[depth - 1].path;
  if (outer == unknown_path) return outer;
  const Place place =
      place_of(path_key(outer, name), shared->paths.size(), [](int index) { return &shared->paths[index]; });
  return place.index == nowhere ? unknown_path : place.index + 1;
}

void log_path(uint64_t ticks) {
  ThreadLog& log = *own.log;
  const uint64_t written = log.events_written.load(std::memory_order_relaxed);
  log.events[written % log.events.size()].store(
      pack(ticks, own.depth == 0 ? empty_path : log.open[own.depth - 1].path), std::memory_order_relaxed);
  log.events_written.store(written + 1, std::memory_order_release);
}

// Its own from before an exec, else a fresh one, else that of a thread that has ended.
int claim_log(int32_t thread) {
  for (int index = 0; index < most_threads; ++index) {
    int32_t owner = shared->owners[index].thread;
    if (owner == thread) return index;
    if (owner != 0 || !shared->owners[index].thread.compare_exchange_strong(owner, thread)) continue;
    ++shared->threads_used;
    return index;
  }
  for (int turn = 0; turn < most_threads; ++turn) {
    const int index = (thread + turn) % most_threads;
    int32_t owner = shared->owners[index].thread;
    const bool has_ended = getsid(owner) < 0 && errno == ESRCH;
    if (has_ended && shared->owners[index].thread.compare_exchange_strong(owner, thread)) return index;
  }
  return nowhere;
}

void adopt_thread(int32_t process) {
  const int error = errno;
  own = {.process = process, .forgiven_ends = own.forgiven_ends + own.depth, .is_busy = true};
  const auto thread = static_cast<int32_t>(syscall(SYS_gettid));
  if (const int index = claim_log(thread); index != nowhere) {
    shared->owners[index].is_worker = thread != process && omp_get_thread_num && omp_get_thread_num() > 0;
    shared->owners[index].process = process;
    own.log = &shared->logs[index];
    for (auto& names : own.log->entered_names) names = 0;
    log_path(shared->now_ticks());
  }
  errno = error;
}

struct Moment {
  uint64_t real_ticks;
  uint64_t ticks;  // of the clock that pauses
};

Moment now() {
  const uint64_t pause = shared->pause, real = shared->now_ticks();
  return {real, low_of(pause) ? ticks_in(pause) : real - ticks_in(pause)};
}

uint64_t ticks_between(uint64_t earlier, uint64_t later) { return later > earlier ? later - earlier : 0; }

OpenCall* open_call(NameId name) {
  for (int depth = own.depth; depth-- > 0;) {
    if (own.log->open[depth].name == name) return &own.log->open[depth];
  }
  return nullptr;
}

void begin(NameId name) {
  if (OpenCall* call = open_call(name)) {
    ++call->depth;
    return;
  }
  if (own.depth == most_depth) refuse(Refusal::too_deep);
  Tally* tally = own.depth < most_depth ? tally_of(name) : nullptr;
  if (!tally) {
    ++own.forgiven_ends;
    return;
  }
  auto& entered = own.log->entered_names[name / 64];
  entered.store(entered | uint64_t{1} << name % 64, std::memory_order_relaxed);
  const PathId path = path_of(own.depth, name);
  const auto [real_ticks, ticks] = now();
  own.log->open[own.depth++] = {
      name, path, static_cast<uint32_t>(tally - shared->tallies.data()), 1, 0, ticks, real_ticks - ticks};
  uint64_t open = tally->open;
  while (!tally->open.compare_exchange_weak(open, low_of(open) == 0 ? pack(ticks, 1) : open + 1)) continue;
  log_path(real_ticks);
}

void add_finished(const OpenCall& call, Moment ended) {
  Tally& tally = shared->tallies[call.tally];
  uint64_t open = tally.open;
  while (
      !tally.open.compare_exchange_weak(open, pack(std::max(ended.ticks, ticks_in(open)), low_of(open) - 1)))
    continue;
  tally.wall_ticks += ticks_between(ticks_in(open), ended.ticks);
  tally.thread_ticks += ticks_between(call.begun_ticks, ended.ticks);
  if (const uint64_t paused = ticks_between(call.begun_paused_ticks, ended.real_ticks - ended.ticks))
    tally.paused_ticks += paused;
  if (call.flops > 0) tally.flops += call.flops;
  if (call.bytes > 0) tally.bytes += call.bytes;
  tally.last_ticks.store(ended.real_ticks, std::memory_order_relaxed);
  tally.calls += call.calls;
}

void end(NameId name, Moment ended) {
  OpenCall* call = open_call(name);
  if (!call) {
    if (own.forgiven_ends > 0) {
      --own.forgiven_ends;
    } else if (Tally* tally = tally_of(name)) {
      ++tally->stray_ends;
    }
    return;
  }
  ++call->calls;
  if (--call->depth > 0) return;
  add_finished(*call, ended);
  --own.depth;
  for (auto depth = static_cast<int>(call - own.log->open.data()); depth < own.depth; ++depth) {
    own.log->open[depth] = own.log->open[depth + 1];
    own.log->open[depth].path = path_of(depth, own.log->open[depth].name);
  }
  log_path(ended.real_ticks);
}

bool is_amount(double value) { return std::isfinite(value) && value >= 0 && value < 1e19; }

// Work waits with its call, so that a call which never ends leaves neither work nor time.
void declare(NameId name, double flops, double bytes, unsigned precision, unsigned level) {
  OpenCall* call = open_call(name);
  Tally* tally = call ? &shared->tallies[call->tally] : tally_of(name);
  if (!tally) return;
  if (!is_amount(flops) || !is_amount(bytes) || precision > RAFTER_FP32 || level > RAFTER_DRAM) {
    ++tally->bad_declarations;
    return;
  }
  if (!(tally->precisions >> precision & 1)) tally->precisions |= 1U << precision;
  if (!(tally->levels >> level & 1)) tally->levels |= 1U << level;
  if (call) {
    call->flops += flops;
    call->bytes += bytes;
  } else {
    tally->flops += flops;
    tally->bytes += bytes;
  }
}

void record(int action, const char* text, int length, double flops, double bytes, int precision, int level) {
  // The clock is read first at an end and last at a begin, to keep this code out of the region's time.
  const Moment entered = action == rafter_end_ ? now() : Moment{};
  if (const int32_t process = own_process(); process != own.process) adopt_thread(process);
  if (!own.log) return refuse(Refusal::too_many_threads);
  const int name = name_of(text, length);
  if (name == nowhere) return;
  if (action == rafter_begin_) begin(name);
  if (action == rafter_end_) end(name, entered);
  if (action == rafter_declare_) declare(name, flops, bytes, precision, level);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void rafter_record_region(int action, const char* name, int length,
                                                                    double flops, double bytes, int precision,
                                                                    int level) {
  if (!shared || own.is_busy) return;
  own.is_busy = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  record(action, name, length, flops, bytes, precision, level);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  own.is_busy = false;
}

}  // namespace rafter::regions
