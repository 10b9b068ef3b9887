#pragma once

#include <string>
#include <vector>

#include "schema/profile.hpp"

namespace rafter::report {

struct RankedFinding {
  const Loop* loop = nullptr;
  const Finding* finding = nullptr;
};

// The findings that advise a change, by the time that they save in the whole run, the most first.
std::vector<RankedFinding> ranked_findings(const Profile& profile);

// "250 ms, 20% of the run".
std::string saving_label(const Finding& finding, const Totals& total);

}  // namespace rafter::report
