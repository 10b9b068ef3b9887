#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace rafter::support {

// A program of tests/programs/ with a trap for a profiler, and enough work for a few of Rafter's windows.
struct AwkwardProgram {
  std::string name;
  uint64_t iterations = 0;
  Command options;

  friend std::ostream& operator<<(std::ostream& out, const AwkwardProgram& program) {
    return out << program.name;
  }
};

std::vector<AwkwardProgram> awkward_programs();

}  // namespace rafter::support
