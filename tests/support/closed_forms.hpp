#pragma once

#include <map>
#include <string>
#include <vector>

#include "schema/profile.hpp"
#include "support/process.hpp"

namespace rafter::support {

// A case of programs/traffic/patterns.c, sized for some caches.
struct ClosedForm {
  std::string name;
  Command options;                // the first is the function
  double flops = 0;               // this and the rest are of one sweep
  std::map<Level, double> bytes;  // only for the levels where the data clearly fits or clearly does not
  double least_bytes = 0;         // were it to come from beyond a level

  // The row's bytes over the form's. Where that is 0, their excess as a share of `least_bytes` is added to 1.
  double quotient(const Loop& loop, Level level) const;
};

ClosedForm triad_form(const std::vector<CacheGeometry>& caches, double bytes);
// Needs three caches.
std::vector<ClosedForm> closed_forms(const std::vector<CacheGeometry>& caches);

}  // namespace rafter::support
