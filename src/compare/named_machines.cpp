#include "compare/named_machines.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "base/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "model/ridges.hpp"
#include "schema/machine_json.hpp"
#include "schema/profile_json.hpp"

namespace rafter::compare {
namespace {

const std::map<std::string, std::string_view>& machine_files() {
  static const std::map<std::string, std::string_view> files{
#include "machine_files.inc"
  };
  return files;
}

bool looks_like_path(const std::string& word) {
  std::error_code ignored;
  return word == "-" || word.find_first_of("./") != std::string::npos ||
         std::filesystem::exists(word, ignored);
}

}  // namespace

std::vector<std::string> machine_names() {
  std::vector<std::string> names;
  for (const auto& [name, text] : machine_files()) names.push_back(name);
  return names;
}

json::Field read_file_or_machine(const std::string& file_or_name) {
  if (looks_like_path(file_or_name)) return json::Field::read(file_or_name);
  const std::string name = as_plain_name(file_or_name);
  if (machine_files().contains(name)) return json::Field::parse(machine_files().at(name), name);
  const auto nearest = nearest_name(name, machine_names());
  throw UserError(
      fmt::format("'{}' is neither a file nor a named machine", file_or_name),
      fmt::format("{}he named machines are {}", nearest ? fmt::format("did you mean '{}'? T", *nearest) : "t",
                  join_words(machine_names(), "and")));
}

Machine machine_in(const json::Field& document, const std::string& file_or_name) {
  const bool is_profile = document.format_among({machine_format, profile_format}) == profile_format;
  Machine machine = machine_from_json(is_profile ? document["machine"] : document);
  if (machine.name.empty()) machine.name = file_or_name;
  if (machine.ridges.empty()) machine.ridges = model::ridges_of(machine);
  return machine;
}

}  // namespace rafter::compare
