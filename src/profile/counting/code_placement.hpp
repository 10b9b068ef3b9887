#pragma once

#include <optional>
#include <span>

#include "profile/process/address_space.hpp"

namespace rafter::profile {

// The free address nearest to the module at which `bytes` fit, clear of where the heap and the stack will
// grow. `bytes` is a whole number of pages.
std::optional<uint64_t> free_place_near(AddressRange module, uint64_t bytes,
                                        std::span<const Mapping> mappings);

}  // namespace rafter::profile
