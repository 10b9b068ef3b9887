#pragma once

#include <vector>

#include "profile/binary/function.hpp"

namespace rafter::profile {

struct DescribedBlock {
  Flow flow = Flow::next;
  int target = no_index;
};

// A function of one instruction a block, with block i at address i + 1.
inline Function described_function(const std::vector<DescribedBlock>& blocks) {
  Function function{.parts = {{1, blocks.size() + 1}}};
  for (int i = 0; i < std::ssize(blocks); ++i) {
    const auto [flow, target] = blocks[i];
    function.instructions.push_back({.address = static_cast<uint64_t>(i) + 1,
                                     .target = static_cast<uint64_t>(target) + 1,
                                     .size = 1,
                                     .flow = flow,
                                     .block = i});
    Block block{.first = i, .end = i + 1};
    if (flow != Flow::jump && flow != Flow::ret) block.successors.push_back(i + 1);
    if (target != no_index && (flow == Flow::jump || target != i + 1)) block.successors.push_back(target);
    if (i == 0) block.entry = Entry::called;
    if (i > 0 && blocks[i - 1].flow == Flow::call) block.entry = Entry::resumed;
    function.blocks.push_back(block);
  }
  find_loops(function);
  return function;
}

}  // namespace rafter::profile
