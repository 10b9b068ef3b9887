#pragma once

#include <optional>

#include "profile/process/sampler.hpp"

namespace rafter::profile::x86 {

// A variable that a loop changes in one place only, by a fixed step. It counts that block's runs for free.
struct Induction {
  int block = 0;
  int dwarf_register = 0;
  std::optional<int64_t> stack_offset;  // if it lies in memory, at that register plus this
  int bits = 64;
  int64_t step = 1;
  std::optional<int> step_register;  // a factor of the step that the loop does not change

  // For a sample in the loop's own function.
  std::optional<uint64_t> value_in(const Sample& sample) const;
  double steps_since(uint64_t value, const Sample& sample) const;
};

std::vector<Induction> find_inductions(const Function& function, int loop);

}  // namespace rafter::profile::x86
