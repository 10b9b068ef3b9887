#include "probe/cpu/team.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sched.h>

#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "base/error.hpp"

namespace rafter::probe {
namespace {

bool pin(std::jthread& thread, int cpu) {
  // A single cpu_set_t holds only 1024 CPUs.
  std::vector<cpu_set_t> mask(cpu / CPU_SETSIZE + 1);
  const size_t bytes = mask.size() * sizeof(cpu_set_t);
  CPU_SET_S(cpu, bytes, mask.data());
  return pthread_setaffinity_np(thread.native_handle(), bytes, mask.data()) == 0;
}

}  // namespace

// In place of std::binary_semaphore, which spins before it sleeps.
class Team::Signal {
 public:
  void send() {
    const std::lock_guard lock(mutex_);
    is_sent_ = true;
    change_.notify_one();
  }

  // False if the wait was ended by `stop`.
  bool receive(const std::stop_token& stop = {}) {
    std::unique_lock lock(mutex_);
    return change_.wait(lock, stop, [this] { return std::exchange(is_sent_, false); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any change_;
  bool is_sent_ = false;
};

struct Team::Worker {
  Signal start;
  std::jthread thread;
};

Team::Team(std::span<const Cpu> cpus) : finished_(std::make_unique<Signal>()) {
  for (const Cpu& cpu : cpus) {
    const size_t thread = workers_.size();
    Worker& worker = *workers_.emplace_back(std::make_unique<Worker>());
    try {
      worker.thread = std::jthread([this, &worker, thread](const std::stop_token& stop) {
        while (worker.start.receive(stop)) work(thread);
      });
    } catch (const std::system_error& error) {
      throw UserError(fmt::format("cannot start {} threads to measure with: {}", cpus.size(), error.what()),
                      "raise the limit on processes, or grant fewer CPUs with taskset");
    }
    is_pinned_ &= pin(worker.thread, cpu.number);
  }
}

Team::~Team() = default;

void Team::run(size_t threads, const std::function<void(size_t)>& job) {
  job_ = &job;
  threads_ = threads;
  unfinished_ = threads;
  workers_.front()->start.send();
  finished_->receive();
}

void Team::work(size_t thread) {
  // Workers wake each other, because the caller loses its CPU to the first worker that it wakes there.
  for (const size_t next : {2 * thread + 1, 2 * thread + 2}) {
    if (next < threads_) workers_[next]->start.send();
  }
  (*job_)(thread);
  if (--unfinished_ == 0) finished_->send();
}

}  // namespace rafter::probe
