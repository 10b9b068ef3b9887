#pragma once

#include <span>
#include <string>
#include <vector>

#include "compare/quantities.hpp"

namespace rafter::compare {

struct Rule {
  Quantity quantity = Quantity::flops;
  double limit = 0;  // the share by which it may get worse

  bool operator==(const Rule&) const = default;
};

// Each text is a list such as "flops=5%,dram=10%,vector-width". Throws UserError.
std::vector<Rule> parse_rules(std::span<const std::string> texts);

// "flops=5%".
std::string rule_text(const Rule& rule);

}  // namespace rafter::compare
