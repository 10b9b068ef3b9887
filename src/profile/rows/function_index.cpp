#include "profile/rows/function_index.hpp"

namespace rafter::profile {

const Function* FunctionIndex::ModuleFunctions::known_at(uint64_t address) const {
  const auto after = parts.upper_bound(address);
  return after != parts.begin() && address < std::prev(after)->second.end ? std::prev(after)->second.function
                                                                          : nullptr;
}

std::vector<Frame> FunctionIndex::frames_at(std::span<const CodeAddress> places, Which which) {
  std::vector<Frame> frames;
  for (const CodeAddress place : places) {
    const Function* function = which == Which::all ? at(place) : known_at(place);
    frames.push_back({function, function ? function->index_at(place.address) : no_index, place});
  }
  return frames;
}

const Function* FunctionIndex::at(CodeAddress place) {
  if (!place.module) return nullptr;
  ModuleFunctions& module = modules_[place.module];
  if (const Function* known = module.known_at(place.address)) return known;
  if (!module.decoder) module.decoder = isa::decoder_for(*place.module);
  auto decoded = module.decoder->decode(
      place.address, [&](uint64_t address) { return module.known_at(address) != nullptr; });
  if (!decoded) return nullptr;
  const Function& function = functions_.emplace_back(std::move(*decoded));
  for (const AddressRange part : function.parts) module.parts[part.begin] = {part.end, &function};
  return &function;
}

}  // namespace rafter::profile
