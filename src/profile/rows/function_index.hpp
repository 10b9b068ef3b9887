#pragma once

#include <deque>
#include <map>
#include <memory>

#include "profile/isa.hpp"

namespace rafter::profile {

// Decodes each function when it is first asked for.
class FunctionIndex {
 public:
  // Null outside any module's code.
  const Function* at(CodeAddress place);

 private:
  struct Part {
    uint64_t end = 0;
    const Function* function = nullptr;
  };
  struct ModuleFunctions {
    std::unique_ptr<isa::FunctionDecoder> decoder;
    std::map<uint64_t, Part> parts;

    const Function* known_at(uint64_t address) const;
  };

  std::map<const Module*, ModuleFunctions> modules_;
  std::deque<Function> functions_;
};

}  // namespace rafter::profile
