#include "profile/x86/detour.hpp"

#include "profile/x86/counter_code.hpp"
#include "profile/x86/machine_state.hpp"

namespace rafter::profile::x86 {
namespace {

bool is_under_jump(const Detour& detour, AddressRange bytes) {
  const auto overlaps = [&](uint64_t begin, uint64_t size) {
    return begin < bytes.end && bytes.begin < begin + size;
  };
  return std::ranges::any_of(detour.jumps, [&](const Detour::Jump& jump) {
    return overlaps(jump.entry, short_jump_bytes) || overlaps(jump.address, near_jump_bytes);
  });
}

// From an entry that has no room for a jump, the original runs on, uncounted, to one that has.
bool keep_original_from(uint64_t entry, Detour& detour) {
  const Function& function = *detour.function;
  std::set<uint64_t> seen;
  for (std::vector<uint64_t> pending{entry}; !pending.empty();) {
    const uint64_t address = pending.back();
    pending.pop_back();
    const int index = function.index_at(address);
    if (index == no_index || std::ranges::count(detour.jumps, address, &Detour::Jump::entry) != 0) continue;
    if (!seen.insert(address).second) continue;
    const Instruction& instruction = function.instructions[index];
    constexpr size_t most_uncounted = 32;
    if (is_under_jump(detour, instruction.range()) || seen.size() > most_uncounted) return false;
    std::ranges::copy(function.module->image().bytes_of(instruction.range()),
                      bytes_at(detour.patches, address).begin());
    if (falls_through(instruction.flow)) pending.push_back(instruction.range().end);
    if (instruction.flow == Flow::branch || instruction.flow == Flow::jump)
      pending.push_back(instruction.target);
  }
  return true;
}

struct ProbeSite {
  int first = 0;
  int end = 0;
};

// As few instructions as will do: nothing can enter in the middle of a single one.
std::optional<ProbeSite> site_for_probe(const Function& function, const Block& block) {
  std::optional<ProbeSite> best;
  for (int first = block.first; first < block.end; ++first) {
    uint64_t bytes = 0;
    int end = first;
    for (; end < block.end && bytes < near_jump_bytes; ++end) {
      const Flow flow = function.instructions[end].flow;
      if (flow != Flow::next && flow != Flow::branch && flow != Flow::jump) break;
      bytes += function.instructions[end].size;
    }
    if (bytes >= near_jump_bytes && (!best || end - first < best->end - best->first)) best = {first, end};
  }
  return best;
}

}  // namespace

std::optional<uint32_t> Detour::way_in(uint64_t address) const {
  const auto found = std::ranges::lower_bound(ways_in, address, {}, &std::pair<uint64_t, uint32_t>::first);
  return found != ways_in.end() && found->first == address ? std::optional(found->second) : std::nullopt;
}

bool Detour::is_trap_at(uint64_t address) const {
  return std::ranges::any_of(patches, [&](const Patch& patch) {
    return address - patch.address < patch.bytes.size() &&
           patch.bytes[address - patch.address] == trap_opcode;
  });
}

std::optional<Detour::Linked> Detour::link(uint64_t code_address) const {
  Linked linked{code.bytes, patches};
  bool fits = true;
  for (const ModuleReference& reference : code.references) {
    fits &= write_displacement(std::span(linked.code).subspan(reference.offset),
                               code_address + reference.instruction_end, reference.target);
  }
  for (const Jump& jump : jumps) {
    fits &= write_displacement(bytes_at(linked.patches, jump.address + 1), jump.address + near_jump_bytes,
                               code_address + jump.offset);
  }
  return fits ? std::optional(std::move(linked)) : std::nullopt;
}

std::variant<Detour, std::string> detour_to_copy(FunctionCopy& copy) {
  const Function& function = copy.function;
  Detour detour{&function, false, std::move(copy.code), std::move(copy.origins), unlinked_patches(copy)};
  detour.twins = std::move(copy.twins);
  for (const auto& [entry, redirect] : copy.patches.redirects) {
    if (redirect.jump_address)
      detour.jumps.push_back({entry, *redirect.jump_address, copy.entry_offsets.at(redirect.block)});
  }
  for (const auto& [entry, redirect] : copy.patches.redirects) {
    if (redirect.jump_address) continue;
    if (entry == function.address() || !keep_original_from(entry, detour))
      return "it is entered where there is no room for a jump to its copy";
  }
  for (int i = 0; i < std::ssize(function.instructions); ++i) {
    const Instruction& instruction = function.instructions[i];
    const bool is_in_place = copy.patches.calls_in_place.contains(i);
    // A thread that sleeps in one is left there.
    if (instruction.flow == Flow::system_call && !is_in_place)
      return "one of its system calls would have to move";
    if (!is_in_place && !copy.patches.redirects.contains(instruction.address))
      detour.ways_in.emplace_back(instruction.address, copy.resume_offsets[i]);
  }
  return detour;
}

bool has_room_for_probe(const Function& function, int block) {
  return site_for_probe(function, function.blocks[block]).has_value();
}

Detour probe_in(const Function& function, int block, Counter counter) {
  const auto [first, end] = site_for_probe(function, function.blocks[block]).value();
  const AddressRange site{function.instructions[first].address, function.instructions[end - 1].range().end};
  Detour probe{.function = &function, .is_probe = true, .jumps = {{site.begin, site.begin, 0}}};
  Assembler assembler;
  const auto note = [&](int instruction, bool is_verbatim, uint64_t equivalent) {
    probe.origins.push_back({assembler.offset(), instruction, is_verbatim, no_index, false, equivalent});
  };
  const auto leave_for = [&](uint64_t address) {
    note(end - 1, false, address);
    assembler.jump_to_module(address);
  };

  note(first, false, site.begin);
  CounterCode(assembler, true, CounterLayout::context_slot)
      .increment(counter, live_in_block(function, first));
  const Assembler::Label taken = assembler.new_label();
  for (int i = first; i < end; ++i) {
    const Decoded decoded = decode(function, i);
    if (i != first) probe.ways_in.emplace_back(decoded.address, assembler.offset());
    if (decoded.flow() == Flow::jump) break;
    note(i, decoded.flow() == Flow::next, decoded.address);
    decoded.flow() == Flow::next ? assembler.copy(decoded) : assembler.branch_like(decoded, true, taken);
  }
  const Instruction& last = function.instructions[end - 1];
  if (last.flow != Flow::jump) leave_for(site.end);
  assembler.bind(taken);
  if (last.flow != Flow::next) leave_for(last.target);
  probe.code = assembler.finish();

  probe.patches.push_back({site.begin, std::vector(site.size(), trap_opcode)});
  probe.patches.front().bytes.front() = near_jump_opcode;
  return probe;
}

}  // namespace rafter::profile::x86
