#pragma once

#include "profile/isa.hpp"
#include "profile/x86/decoded.hpp"

namespace rafter::profile::x86 {

enum class CalleeKind {
  other,
  clock,       // gives the time, in its result or through a pointer
  arithmetic,  // short and self-contained: its result depends on its arguments alone
  chrono,      // converts or compares times, which unoptimised C++ passes by reference
};

CalleeKind kind_of_callee(Module& module, const Decoded& call, const isa::FunctionAt& function_at);

inline bool reads_cycle_counter(const Decoded& decoded) {
  return decoded.is(ZYDIS_MNEMONIC_RDTSC) || decoded.is(ZYDIS_MNEMONIC_RDTSCP);
}

}  // namespace rafter::profile::x86
