#pragma once

#include <optional>

#include "profile/x86/decoded.hpp"
#include "schema/work.hpp"

namespace rafter::profile::x86 {

// What decides, as the program runs, how much an instruction does.
struct Multiplier {
  ZydisRegister source = ZYDIS_REGISTER_NONE;  // a mask register, a vector used as a mask, or RCX for `rep`
  int lanes = 0;
  int lane_bits = 0;  // of a vector used as a mask

  auto operator<=>(const Multiplier&) const = default;
};

struct InstructionWork {
  Work fixed;  // each time it runs
  std::optional<Multiplier> multiplier;
  Work per_unit;  // for each active lane or repetition
  uint8_t traits = 0;
};

// The counting rules of docs/method.md.
InstructionWork work_of(const Decoded& decoded);

// Of a gather or a scatter.
int index_bits_of(const Decoded& gather);

// False where the work depends on state that is not read, such as the shape of matrix tiles.
bool has_known_work(const Decoded& decoded);

}  // namespace rafter::profile::x86
