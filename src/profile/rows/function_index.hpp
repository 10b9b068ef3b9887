#pragma once

#include <deque>
#include <map>
#include <memory>

#include "profile/isa.hpp"

namespace rafter::profile {

struct Frame {
  const Function* function = nullptr;  // null in unknown code
  int instruction = no_index;          // none where the code is not decoded
  CodeAddress place;

  bool is_in_loop() const { return instruction != no_index && function->loop_of(instruction) != no_index; }
};

// Decodes each function when it is first asked for.
class FunctionIndex {
 public:
  // Null outside any module's code.
  const Function* at(CodeAddress place);

  // Null also where the function has not been decoded yet.
  const Function* known_at(CodeAddress place) { return modules_[place.module].known_at(place.address); }

  // `decoded` leaves alone the functions that nobody has asked for yet.
  enum class Which { all, decoded };
  std::vector<Frame> frames_at(std::span<const CodeAddress> places, Which which = Which::all);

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
