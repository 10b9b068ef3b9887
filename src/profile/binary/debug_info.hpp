#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "profile/binary/elf_image.hpp"

namespace rafter::profile {

// A line of a function. The views stay valid as long as the DebugInfo does.
struct SourceFrame {
  std::string_view function;  // empty where the debug information names none
  std::string_view file;
  int line = 0;

  auto operator<=>(const SourceFrame&) const = default;
};

// The compiled function first; each frame but the last is the call at which the next was inlined.
using InlineStack = std::vector<SourceFrame>;

// The separate file with a stripped module's symbols and DWARF, found by build id or debug link.
std::unique_ptr<ElfImage> find_debug_file(const ElfImage& image, const std::filesystem::path& path);

class DebugInfo {
 public:
  explicit DebugInfo(const ElfImage& image);
  ~DebugInfo();

  // Empty where nothing is known.
  InlineStack frames_at(uint64_t address);

 private:
  class Unit;
  struct UnitRange {
    AddressRange range;
    size_t unit = 0;
  };

  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::vector<std::unique_ptr<Unit>> units_;
  std::vector<UnitRange> ranges_;
};

}  // namespace rafter::profile
