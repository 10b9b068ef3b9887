#include "profile/binary/perf_map.hpp"

#include <fstream>

namespace rafter::profile {

std::filesystem::path perf_map_of(int process) { return "/tmp/perf-" + std::to_string(process) + ".map"; }

std::map<uint64_t, std::string> names_in_perf_map(const std::filesystem::path& path,
                                                  const std::set<uint64_t>& addresses) {
  std::map<uint64_t, std::string> names;
  // Anyone may have put anything there, and a pipe would never end.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return names;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf", blanks = " \t\r";
    if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
    char* rest = nullptr;
    const uint64_t begin = std::strtoull(line.c_str(), &rest, 16);
    const uint64_t size = std::strtoull(rest, &rest, 16);
    const size_t first = line.find_first_not_of(blanks, rest - line.c_str());
    if (first == std::string::npos) continue;
    constexpr size_t longest_name = 1000;
    const size_t length = std::min(line.find_last_not_of(blanks) + 1 - first, longest_name);
    for (auto address = addresses.lower_bound(begin); address != addresses.end() && *address - begin < size;
         ++address)
      names[*address] = line.substr(first, length);
  }
  return names;
}

}  // namespace rafter::profile
