#include "profile/counting/patched_process.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

#include "profile/counting/code_placement.hpp"
#include "profile/x86/thread_registers.hpp"

namespace rafter::profile {
namespace {

std::set<LoadedModule> loaded_modules(pid_t thread, ModuleSet& modules) {
  std::set<LoadedModule> loaded;
  for (const Mapping& mapping : read_mappings(thread)) {
    if (const auto module = module_of(mapping, modules)) loaded.insert(*module);
  }
  return loaded;
}

}  // namespace

void PatchedProcess::prepare(pid_t thread) {
  if (!x86::runs_64_bit_code(thread)) return;
  for (const auto& [module, bias] : loaded_modules(thread, modules_)) {
    if (module->path() == Module::vdso_path) {
      if (const auto address = x86::find_system_call_instruction(module->image()))
        system_call_address_ = *address + bias;
    } else if (const auto hook = module->symbols().address_of(loader_hook_symbol)) {
      if (ProcessMemory(thread).write(*hook + bias, std::array{x86::trap_opcode}))
        loader_hook_address_ = *hook + bias;
    }
  }
}

std::unique_ptr<PatchedProcess> PatchedProcess::forked() const {
  auto child = std::make_unique<PatchedProcess>(copies_, tracer_, modules_);
  child->system_call_address_ = system_call_address_;
  child->loader_hook_address_ = loader_hook_address_;
  child->failure_ = failure_;
  child->is_counting_ = is_counting_;
  child->patched_ = patched_;
  return child;
}

int64_t PatchedProcess::system_call(pid_t thread, long number, const std::array<uint64_t, 6>& arguments) {
  return system_call_address_
             ? x86::make_system_call(tracer_, thread, *system_call_address_, number, arguments)
             : -ENOSYS;
}

void PatchedProcess::add_thread(pid_t thread) {
  std::unique_ptr<CounterBlock>& counters = threads_[thread].counters;
  if (!spare_counters_.empty()) {
    counters = std::move(spare_counters_.back());
    spare_counters_.pop_back();
  } else if (auto fresh = CounterBlock::create(copies_.counter_totals())) {
    const int64_t address = system_call(thread, SYS_shmat, {static_cast<uint64_t>(fresh->id())});
    fresh->address_in_program = address;
    if (address > 0) counters = std::move(fresh);
  }
  if (counters) {
    counters->reset_context();
    return x86::write_counter_base(thread, counters->address_in_program);
  }
  // It goes on with its parent's counters, which is harmless but loses counts.
  failure_ = "a thread could not be given counters in System V shared memory";
  for (const PatchedModule& module : patched_) fail(*copies_.of(module.loaded().module), *failure_);
}

void PatchedProcess::remove_thread(pid_t thread) {
  auto removed = threads_.extract(thread);
  if (removed && removed.mapped().counters) spare_counters_.push_back(std::move(removed.mapped().counters));
}

void PatchedProcess::start_counting(pid_t thread) {
  is_counting_ = true;
  follow_loader(thread);
}

void PatchedProcess::start_counting() {
  if (is_counting_) return;
  hold_all_threads();
  for (const auto& [thread, state] : threads_) {
    const Tracer::Thread& traced = tracer_.threads().at(thread);
    if (!traced.is_stopped || !traced.can_make_calls) continue;
    return start_counting(thread);
  }
}

void PatchedProcess::follow_loader(pid_t thread) {
  if (!is_counting_) return;
  std::set<LoadedModule> unpatched = loaded_modules(thread, modules_);
  std::erase_if(patched_, [&](const PatchedModule& module) {
    if (unpatched.erase(module.loaded()) != 0) return false;
    // A library whose file was deleted can no longer be told by name, but is still there.
    const uint64_t code =
        module.loaded().bias + module.loaded().module->image().code_sections().front().range.begin;
    const std::vector<Mapping> mappings = read_mappings(thread);
    if (find_containing(mappings, code, &Mapping::range)) return false;
    system_call(thread, SYS_munmap, {module.code().begin, module.code().size()});
    return true;
  });
  for (const LoadedModule loaded : unpatched) {
    if (const x86::ModuleCopy* copy = copies_.of(loaded.module)) patch(thread, loaded, *copy);
  }
}

void PatchedProcess::patch(pid_t thread, LoadedModule loaded, const x86::ModuleCopy& copy) {
  if (failure_) return fail(copy, *failure_);
  hold_all_threads();
  const auto code = map_code_near(thread, loaded, copy.bytes() + x86::system_call_instruction.size());
  if (!code) return fail(copy, "no executable memory could be mapped near it");
  // The instruction that Rafter borrows for its own system calls may be about to be patched over.
  const uint64_t spare = code->begin + copy.bytes();
  if (loaded.module->path() == Module::vdso_path &&
      ProcessMemory(thread).write(spare, x86::system_call_instruction)) {
    system_call_address_ = spare;
  }
  PatchedModule& module = patched_.emplace_back(copy, loaded, *code);
  module.install(ProcessMemory(thread), copies_);
  move_threads([&](uint64_t pc) { return module.pc_after_install(pc); });
}

std::optional<AddressRange> PatchedProcess::map_code_near(pid_t thread, LoadedModule loaded, uint64_t bytes) {
  const uint64_t page = getpagesize();
  bytes = (bytes + page - 1) / page * page;
  const AddressRange module = loaded.module->image().loaded_range();
  const auto address =
      free_place_near({module.begin + loaded.bias, module.end + loaded.bias}, bytes, read_mappings(thread));
  constexpr uint64_t flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (!address || system_call(thread, SYS_mmap, {*address, bytes, PROT_READ | PROT_EXEC, flags, ~0ULL}) !=
                      static_cast<int64_t>(*address)) {
    return std::nullopt;
  }
  return AddressRange{*address, *address + bytes};
}

bool PatchedProcess::handle_trap(pid_t thread) {
  const uint64_t address = x86::read_pc(thread) - sizeof x86::trap_opcode;
  if (address == loader_hook_address_) {
    x86::return_from_function(thread);
    follow_loader(thread);
    return true;
  }
  for (PatchedModule& module : patched_) {
    const auto place = module.place_of(address);
    if (!place || place->in_copy || !place->is_at_instruction) continue;
    if (!module.is_patched(*place->member)) {
      // Either the program's own trap, or Rafter's from just before the function was restored.
      if (module.loaded().module->image().read<uint8_t>(address - module.loaded().bias) == x86::trap_opcode)
        return false;
      x86::write_pc(thread, address);
    } else if (auto faulted = threads_.at(thread).faulted_at.extract(address)) {
      x86::write_pc(thread, faulted.mapped());
      copies_.note_departure(place->member->id, *module.place_of(faulted.mapped())->in_copy, -1);
    } else {
      x86::write_pc(thread, module.address_in_copy(*place));
      constexpr int most_traps = 5000;  // about a tenth of a second
      if (module.count_trap(*place->member) > most_traps) {
        give_up(thread, module, *place->member,
                "it is often entered where there is no room for a jump to its copy");
      }
    }
    return true;
  }
  return false;
}

void PatchedProcess::handle_fault(pid_t thread) {
  const uint64_t pc = x86::read_pc(thread);
  for (PatchedModule& module : patched_) {
    const auto place = module.place_of(pc);
    if (!place || !place->in_copy || !place->is_at_instruction) continue;
    const uint64_t original = module.original_address(*place);
    if (x86::is_trap_in_original(place->member->copy, place->instruction)) {
      threads_.at(thread).faulted_at[original] = pc;
      copies_.note_departure(place->member->id, *place->in_copy, 1);
    } else if (module.is_patched(*place->member)) {
      give_up(thread, module, *place->member,
              "it raises a signal at a place where a handler could not return to its copy");
    }
    return x86::write_pc(thread, original);
  }
}

void PatchedProcess::add_sample(const Sample& sample) {
  for (const PatchedModule& module : patched_) {
    if (const auto place = module.place_of(sample.registers.pc)) {
      return copies_.note_sample(place->member->id, place->instruction, sample.seconds);
    }
  }
}

// Threads that are in the copy stay there until they call or return.
void PatchedProcess::give_up(pid_t thread, PatchedModule& module, const PatchedModule::Member& member,
                             const std::string& reason) {
  copies_.note_failure(member.id, reason);
  hold_all_threads();
  module.restore(member, ProcessMemory(thread));
  move_threads([&](uint64_t pc) { return module.pc_after_restore(member, pc); });
}

void PatchedProcess::fail(const x86::ModuleCopy& copy, const std::string& reason) {
  for (const x86::ModuleCopy::Member& member : copy.members()) copies_.note_failure(member.id, reason);
}

void PatchedProcess::hold_all_threads() {
  std::vector<pid_t> all;
  for (const auto& [thread, state] : threads_) all.push_back(thread);
  tracer_.hold(all);
}

template <class Move>
void PatchedProcess::move_threads(Move move) {
  for (const auto& [thread, state] : threads_) {
    if (!tracer_.threads().at(thread).is_stopped || x86::has_just_trapped(thread)) continue;
    const uint64_t pc = x86::read_pc(thread);
    if (move(pc) != pc) x86::write_pc(thread, move(pc));
  }
}

}  // namespace rafter::profile
