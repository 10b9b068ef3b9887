#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/finding.hpp"
#include "support/process.hpp"

namespace rafter::support {

// A slow and a mended program, as examples/CMakeLists.txt registers them.
struct Example {
  std::string folder;
  FindingKind kind = FindingKind::at_roof;
  int threads = 1;
  std::string need;

  Command slow() const;
  Command mended() const;
  // The threads and their pinning, as NAME=value.
  Command environment() const;
  bool is_held_out() const { return folder.starts_with("held_out/"); }
  // Why this machine cannot show its finding, if it cannot.
  std::optional<std::string> why_unavailable() const;
};

std::vector<Example> examples();

}  // namespace rafter::support
