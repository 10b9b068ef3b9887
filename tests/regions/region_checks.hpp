#pragma once

#include "run/trial.hpp"

namespace rafter::test {

// Throws, and so fails the test, where there is none.
inline const Region& region_named(const Profile& profile, const std::string& name) {
  const auto region = std::ranges::find(profile.regions, name, &Region::name);
  if (region == profile.regions.end()) throw std::runtime_error("the profile has no region " + name);
  return *region;
}

inline auto has_note(const std::string& part) { return testing::Contains(HasSubstr(part)); }

}  // namespace rafter::test
