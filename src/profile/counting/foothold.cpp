#include "profile/counting/foothold.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/process_table.hpp"
#include "profile/counting/code_placement.hpp"
#include "profile/process/process_memory.hpp"
#include "profile/x86/assembler.hpp"
#include "profile/x86/thread_registers.hpp"

namespace rafter::profile {

void Foothold::find_way_to_call(const std::set<LoadedModule>& loaded) {
  for (const auto& [module, bias] : loaded) {
    if (module->path() != Module::vdso_path) continue;
    if (const auto address = x86::find_system_call_instruction(module->image()))
      borrowed_call_ = *address + bias;
  }
}

void Foothold::inherit(const Foothold& parent) {
  borrowed_call_ = parent.borrowed_call_;
  own_call_ = parent.own_call_;
  attached_ = parent.attached_;
  code_ = parent.code_;
  is_tracing_ = parent.is_tracing_;
}

bool Foothold::allows_calls(pid_t thread) {
  const auto filters_of = [](pid_t id) {
    return std::pair(status_field(id, "Seccomp"), status_field(id, "Seccomp_filters"));
  };
  // A container's filter is Rafter's too, and is known to allow these calls or to fail them.
  static const auto own_filters = filters_of(getpid());
  const auto filters = filters_of(thread);
  return filters == own_filters || filters.first.value_or("0") == "0";
}

int64_t Foothold::system_call(pid_t caller, long number, const std::array<uint64_t, 6>& arguments) {
  if (!allows_calls(caller)) {
    is_refused_ = true;
    return -EPERM;
  }
  const auto instruction = own_call_ ? own_call_ : borrowed_call_;
  return instruction ? x86::make_system_call(tracer_, caller, *instruction, number, arguments) : -ENOSYS;
}

bool Foothold::give_counters(pid_t thread, pid_t caller) {
  std::unique_ptr<CounterBlock> counters;
  if (!spare_counters_.empty()) {
    counters = std::move(spare_counters_.back());
    spare_counters_.pop_back();
  } else {
    counters = CounterBlock::create(totals_, most_slots_);
    const int64_t address =
        counters ? system_call(caller, SYS_shmat, {static_cast<uint64_t>(counters->id())}) : 0;
    if (address <= 0) return false;
    counters->place_at(attached_.emplace_back(address));
  }
  counters->reset_context();
  is_tracing_ ? counters->trace().open() : counters->trace().close();
  x86::write_counter_base(thread, counters->counters_in_program());
  counters_[thread] = std::move(counters);
  return true;
}

void Foothold::remove_thread(pid_t thread) {
  if (auto removed = counters_.extract(thread)) spare_counters_.push_back(std::move(removed.mapped()));
}

bool Foothold::has_lost_counters(pid_t thread) const {
  const uint64_t base = x86::read_counter_base(thread);
  return base == 0 ? counters_.contains(thread)
                   : std::ranges::count(attached_, base - sizeof(TraceArea)) == 0;
}

bool Foothold::start_tracing() {
  is_tracing_ = !counters_.empty() &&
                std::ranges::all_of(counters_, [](const auto& item) { return allows_calls(item.first); });
  for (const auto& [thread, counters] : counters_) {
    if (is_tracing_) counters->trace().open();
  }
  return is_tracing_;
}

void Foothold::stop_tracing() {
  is_tracing_ = false;
  for (const auto& [thread, counters] : counters_) counters->trace().close();
}

void Foothold::list_traced_threads(std::vector<TracedThread>& threads) const {
  for (const auto& [thread, counters] : counters_) {
    if (is_tracing_) threads.push_back({thread, this, &counters->trace()});
  }
}

void Foothold::drain_counters() {
  for (const auto& [thread, counters] : counters_) counters->drain();
  for (const auto& counters : spare_counters_) counters->drain();
}

std::optional<AddressRange> Foothold::map_code_near(pid_t caller, LoadedModule loaded, uint64_t bytes) {
  const uint64_t page = getpagesize(), call_bytes = x86::system_call_instruction.size();
  bytes = (bytes + call_bytes + page - 1) / page * page;
  const AddressRange module = loaded.module->image().loaded_range();
  const auto address =
      free_place_near({module.begin + loaded.bias, module.end + loaded.bias}, bytes, read_mappings(caller));
  constexpr uint64_t flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (!address || system_call(caller, SYS_mmap, {*address, bytes, PROT_READ | PROT_EXEC, flags, ~0ULL}) !=
                      static_cast<int64_t>(*address)) {
    return std::nullopt;
  }
  const AddressRange code{*address, *address + bytes - call_bytes};
  if (loaded.module->path() == Module::vdso_path &&
      ProcessMemory(caller).write(code.end, x86::system_call_instruction))
    own_call_ = code.end;
  code_.insert(code);
  return code;
}

void Foothold::unmap_code(pid_t caller, AddressRange code) {
  system_call(caller, SYS_munmap, {code.begin, code.size() + x86::system_call_instruction.size()});
  code_.erase(code);
}

void Foothold::withdraw(pid_t caller) {
  own_call_.reset();
  while (!code_.empty()) unmap_code(caller, *code_.begin());
  for (const auto& [thread, counters] : counters_) {
    if (tracer_.threads().at(thread).is_stopped && !has_lost_counters(thread))
      x86::write_counter_base(thread, 0);
  }
  for (const uint64_t address : std::exchange(attached_, {})) system_call(caller, SYS_shmdt, {address});
  counters_.clear();
  spare_counters_.clear();
}

}  // namespace rafter::profile
