#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace rafter::profile {

// A sum of registers, each times a factor, and a constant.
struct Linear {
  std::map<int, int64_t> factors;
  int64_t constant = 0;

  // It wraps around, as the processor's sums do.
  void add(const Linear& other, int64_t times) {
    const auto add_to = [&](int64_t& sum, int64_t term) {
      return sum = static_cast<int64_t>(static_cast<uint64_t>(sum) +
                                        static_cast<uint64_t>(term) * static_cast<uint64_t>(times));
    };
    for (const auto& [name, factor] : other.factors) {
      if (add_to(factors[name], factor) == 0) factors.erase(name);
    }
    add_to(constant, other.constant);
  }
};

// What an instruction computes from what, for any processor. Registers are numbers from 1 up.
struct Operation {
  enum class Kind {
    other,
    move,
    add,  // this and the next five are of floating-point numbers
    multiply,
    fused,
    divide,
    square_root,
    extreme,
    integer_vector_add,
    integer_divide,
    branch,  // a conditional one
    call,
  };
  struct Access {
    Linear address;
    int bytes = 0;
    bool loads = false;
    bool stores = false;
  };
  static constexpr int in_memory = 0;

  Kind kind = Kind::other;
  std::vector<int> inputs;  // those of its address aside
  std::vector<int> outputs;
  int key_input = in_memory;     // the addend of `fused`, or the divisor
  std::optional<Linear> result;  // of its first output, where that is such a sum
  std::optional<Access> access;
  int flops = 0;
};

}  // namespace rafter::profile
