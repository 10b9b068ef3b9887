#include "profile/counting/patched_module.hpp"

namespace rafter::profile {

void PatchedModule::install(const ProcessMemory& memory, Copies& copies) {
  const uint64_t code_address = code_.begin - loaded_.bias;
  const auto is_as_in_file = [&](AddressRange range) {
    return memory.holds(range.begin + loaded_.bias, loaded_.module->image().bytes_of(range));
  };
  std::vector<bool> used(states_.size());
  for (const Member& member : copy_->members()) {
    if (!x86::ModuleCopy::can_reach(member, code_address)) {
      copies.note_failure(member.id, out_of_reach_reason);
    } else if (!std::ranges::all_of(member.copy.patches.ranges, is_as_in_file)) {
      copies.note_failure(member.id, changed_code_reason);
    } else {
      used[index_of(member)] = true;
    }
  }

  const x86::ModuleCopy::Linked linked = copy_->link(code_address, used);
  const bool is_written = memory.write(code_.begin, linked.code);
  const auto apply = [&](const x86::Patch& patch) {
    return memory.write(patch.address + loaded_.bias, patch.bytes);
  };
  for (const Member& member : copy_->members()) {
    const size_t index = index_of(member);
    if (!used[index]) continue;
    states_[index].is_patched = is_written && std::ranges::all_of(linked.patches[index], apply);
    if (states_[index].is_patched) continue;
    copies.note_failure(member.id, unwritable_reason);
    restore(member, memory);
  }
}

void PatchedModule::restore(const Member& member, const ProcessMemory& memory) {
  for (const AddressRange range : member.copy.patches.ranges) {
    memory.write(range.begin + loaded_.bias, loaded_.module->image().bytes_of(range));
  }
  states_[index_of(member)].is_patched = false;
}

std::optional<PatchedModule::Place> PatchedModule::place_of(uint64_t pc) const {
  if (const uint64_t offset = pc - code_.begin; offset < copy_->bytes()) {
    const Member& member = copy_->member_at_offset(offset);
    const auto& origin = member.copy.origin_of(offset - member.offset);
    return Place{&member, origin.instruction, &origin,
                 origin.is_verbatim && member.offset + origin.offset == offset};
  }
  const uint64_t address = pc - loaded_.bias;
  const Member* member = copy_->member_patched_at(address);
  const int instruction = member ? member->copy.function.index_at(address) : no_index;
  if (instruction == no_index) return std::nullopt;
  return Place{member, instruction, nullptr,
               member->copy.function.instructions[instruction].address == address};
}

uint64_t PatchedModule::original_address(const Place& place) const {
  return place.member->copy.function.instructions[place.instruction].address + loaded_.bias;
}

uint64_t PatchedModule::address_in_copy(const Place& place) const {
  const x86::FunctionCopy& copy = place.member->copy;
  const auto entry = copy.entry_offsets.find(copy.function.block_at(original_address(place) - loaded_.bias));
  return code_.begin + place.member->offset +
         (entry != copy.entry_offsets.end() ? entry->second : copy.resume_offsets[place.instruction]);
}

uint64_t PatchedModule::pc_after_install(uint64_t pc) const {
  const auto place = place_of(pc);
  if (!place || place->in_copy || !is_patched(*place->member)) return pc;
  // At an entry the patch does the rest, and the kernel can still back up to restart a system call.
  return place->member->copy.patches.redirects.contains(pc - loaded_.bias) ? pc : address_in_copy(*place);
}

uint64_t PatchedModule::pc_after_restore(const Member& member, uint64_t pc) const {
  for (const auto& [entry, redirect] : member.copy.patches.redirects) {
    if (redirect.jump_address == pc - loaded_.bias) return entry + loaded_.bias;
  }
  return pc;
}

std::optional<uint64_t> PatchedModule::pc_for_tracing(uint64_t pc) const {
  const auto place = place_of(pc);
  if (!place || !place->in_copy) return pc;
  const x86::TracedTwins& twins = place->member->copy.twins;
  const uint64_t start = code_.begin + place->member->offset;
  if (twins.offsets.empty() || pc - start >= twins.offsets.front().second) return pc;
  const auto twin = twins.of(pc - start);
  return twin ? std::optional(start + *twin) : std::nullopt;
}

}  // namespace rafter::profile
