#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace rafter {

// The bytes of a file that the user named; "-" is standard input. Throws UserError.
std::string read_input(const std::filesystem::path& path, size_t most_bytes);

// Undoes what editors and shells do on saving: a byte order mark goes, and UTF-16 becomes UTF-8.
std::string to_utf8(std::string_view bytes);

}  // namespace rafter
