#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rafter::profile {

enum class NameMatch { none, loose, exact };

// Whether `function`, as Rafter shows it, is the one that a user means by `wanted`. They may leave out outer
// scopes and template arguments, add parameters, or give the symbol. `loose` is for Fortran, which ignores
// case and whose symbols end in an underscore.
NameMatch match_function(std::string_view wanted, std::string_view function);

// The likest first, and otherwise in the order given.
std::vector<std::string> by_likeness(std::string_view wanted, std::vector<std::string> names);

}  // namespace rafter::profile
