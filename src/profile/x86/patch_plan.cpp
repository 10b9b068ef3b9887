#include "profile/x86/patch_plan.hpp"

#include "profile/x86/assembler.hpp"

namespace rafter::profile::x86 {
namespace {

AddressRange with_padding(const Function& function, AddressRange part) {
  const int last = function.index_at(part.end - 1);
  if (last == no_index || falls_through(function.instructions[last].flow)) return part;
  constexpr uint64_t alignment = 16;
  const auto after = function.module->extent_at(part.end);
  if (!after || after->is_declared || !function.module->symbols().name_at(part.end).empty()) return part;
  const uint64_t limit = std::min(after->range.end, (part.end + alignment - 1) & ~(alignment - 1));
  return {part.begin, skip_padding(function.module->image(), {part.end, limit})};
}

class Planner {
 public:
  explicit Planner(const Function& function) : function_(function) {
    for (const AddressRange part : function.parts) {
      plan_.ranges.push_back(with_padding(function, part));
      is_free_.emplace_back(plan_.ranges.back().size());
    }
    for (const AddressRange range : plan_.ranges) free_code_and_padding(range);
  }

  PatchPlan run() {
    for (int block = 0; block < std::ssize(function_.blocks); ++block) {
      if (function_.blocks[block].entry == Entry::none) continue;
      const uint64_t address = function_.instructions_of(block).front().address;
      plan_.redirects[address] = {block};
      take({address, address + 1});
    }
    std::vector<uint64_t> short_of_room;
    for (const auto& [address, redirect] : plan_.redirects) {
      if (take({address + 1, address + short_jump_bytes})) short_of_room.push_back(address);
    }
    for (int i = 0; i < std::ssize(function_.instructions); ++i) {
      const Instruction& instruction = function_.instructions[i];
      if (instruction.is_call() && take(instruction.range())) plan_.calls_in_place.insert(i);
    }
    std::erase_if(short_of_room, [&](uint64_t entry) { return jump_directly(entry); });
    for (const uint64_t entry : short_of_room) {
      if (!jump_nearby(entry)) displace_call(entry);
    }
    return std::move(plan_);
  }

 private:
  void free_code_and_padding(AddressRange range) {
    for (uint64_t address = range.begin; address < range.end;) {
      if (const int index = function_.index_at(address); index != no_index) {
        mark(function_.instructions[index].range(), true);
        address = function_.instructions[index].range().end;
        continue;
      }
      AddressRange gap{address, address};
      while (gap.end < range.end && function_.index_at(gap.end) == no_index) ++gap.end;
      if (skip_padding(function_.module->image(), gap) == gap.end) mark(gap, true);
      address = gap.end;
    }
  }

  bool jump_directly(uint64_t entry) {
    if (!take({entry + short_jump_bytes, entry + near_jump_bytes})) return false;
    plan_.redirects[entry].jump_address = entry;
    return true;
  }

  bool jump_nearby(uint64_t entry) {
    const uint64_t from = entry + short_jump_bytes;
    for (uint64_t place = from + INT8_MIN; place <= from + INT8_MAX; ++place) {
      if (!take({place, place + near_jump_bytes})) continue;
      plan_.redirects[entry].jump_address = place;
      return true;
    }
    return false;
  }

  // A mispredicted return is still far cheaper than a trap.
  void displace_call(uint64_t entry) {
    for (uint64_t address = entry + short_jump_bytes; address < entry + near_jump_bytes; ++address) {
      const int call = function_.index_at(address);
      if (!plan_.calls_in_place.contains(call) || function_.instructions[call].flow != Flow::call) continue;
      mark(function_.instructions[call].range(), true);
      if (jump_directly(entry)) {
        plan_.calls_in_place.erase(call);
      } else {
        take(function_.instructions[call].range());
      }
      return;
    }
  }

  // Takes all of the bytes or none.
  bool take(AddressRange bytes) {
    for (size_t i = 0; i < plan_.ranges.size(); ++i) {
      const AddressRange range = plan_.ranges[i];
      if (!range.contains(bytes.begin) || bytes.end > range.end) continue;
      const auto first = is_free_[i].begin() + (bytes.begin - range.begin);
      if (std::find(first, first + bytes.size(), false) != first + bytes.size()) return false;
      mark(bytes, false);
      return true;
    }
    return false;
  }

  void mark(AddressRange bytes, bool is_free) {
    for (uint64_t address = bytes.begin; address < bytes.end; ++address) {
      for (size_t i = 0; i < plan_.ranges.size(); ++i) {
        if (plan_.ranges[i].contains(address)) is_free_[i][address - plan_.ranges[i].begin] = is_free;
      }
    }
  }

  const Function& function_;
  PatchPlan plan_;
  std::vector<std::vector<bool>> is_free_;
};

}  // namespace

PatchPlan plan_patches(const Function& function) { return Planner(function).run(); }

}  // namespace rafter::profile::x86
