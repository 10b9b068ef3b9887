#include "profile/recording.hpp"

#include "base/timing.hpp"
#include "ranks/launcher.hpp"

namespace rafter::profile {

Recordings::Recordings(pid_t program) {
  tasks_[program] = {&program_, ranks::is_launcher(executable_of(program))};
  roots_[program] = {&program_};
}

Recording* Recordings::of(pid_t process) {
  if (!is_open_) return nullptr;
  const auto task = tasks_.find(process);
  // Without a tracer, no process is announced.
  if (task == tasks_.end()) return &program_;
  return task->second.is_launcher ? nullptr : task->second.recording;
}

void Recordings::begin() {
  is_open_ = true;
  for (auto& [process, root] : roots_) root = {root.recording, usage_of_tree(process), now_seconds()};
}

void Recordings::end() {
  for (const auto& [process, root] : std::exchange(roots_, {})) close(root, usage_of_tree(process));
  is_open_ = false;
}

void Recordings::close(const Root& root, const CpuUsage& usage) {
  if (!is_open_) return;
  root.recording->usage += usage.since(root.usage_before);
  root.recording->seconds += now_seconds() - root.begun_seconds;
}

void Recordings::on_exec(pid_t thread) {
  Task& task = tasks_.try_emplace(thread, &program_).first->second;
  task.is_launcher = ranks::is_launcher(executable_of(thread));
  task.is_launched |= task.is_launcher;
  if (task.is_launcher || !task.is_launched || task.recording != &program_) return;
  const auto rank = ranks::rank_in(environment_of(thread));
  if (!rank) return;
  // One Rafter keeps all ranks of a node.
  constexpr SampleLog::Limits limits_of_rank{.stacks = 20'000, .moments = 200'000, .register_samples = 5000};
  const auto [recording, is_new] = ranks_.try_emplace(rank->number);
  if (is_new) recording->second.log = SampleLog(limits_of_rank);
  task.recording = &recording->second;
  job_size_ = std::max(job_size_, rank->size);
  roots_[thread] = {task.recording, {}, now_seconds()};
}

void Recordings::on_clone(pid_t parent, pid_t child, bool /*shares_memory*/) {
  const auto known = tasks_.find(parent);
  if (known != tasks_.end()) tasks_[child] = known->second;
}

void Recordings::on_process_end(pid_t process, const Exit& exit) {
  const auto root = roots_.extract(process);
  if (!root) return;
  close(root.mapped(), CpuUsage::from(exit.usage));
  std::optional<int>& status = root.mapped().recording->exit_status;
  if (status.value_or(0) == 0) status = exit.status();
}

}  // namespace rafter::profile
