#include "cli/outputs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"

namespace rafter::cli {
namespace {

using Path = std::optional<std::string>;

bool is_standard_output(const Path& path) { return path == "-" || path == "/dev/stdout"; }
bool is_file(const Path& path) { return path && !is_standard_output(path); }

bool same_place(const Path& first, const Path& second) {
  if (!is_file(first) || !is_file(second)) return is_standard_output(first) && is_standard_output(second);
  std::error_code ignored;
  const auto resolve = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  return !resolve(*first).empty() && resolve(*first) == resolve(*second) && first != "/dev/null";
}

}  // namespace

Option Outputs::json_option() {
  return {"--json", &json_path_, "FILE", "Write the result as JSON; '-' is standard output"};
}

Option Outputs::svg_option() {
  return {"--svg", &svg_path_, "FILE", "Draw the roofline as SVG; '-' is standard output"};
}

void Outputs::check() const {
  if (is_file(json_path_)) check_writable(*json_path_);
  if (is_file(svg_path_)) check_writable(*svg_path_);
  if (same_place(json_path_, svg_path_)) {
    throw UserError(fmt::format("--json and --svg both name '{}'", *svg_path_), "give each its own file");
  }
}

void Outputs::check(const std::string& input_path) const {
  check();
  if (is_file(svg_path_) && same_place(input_path, svg_path_)) {
    throw UserError(fmt::format("--svg would replace '{}', which is to be read", input_path),
                    "name another file");
  }
}

bool Outputs::takes_standard_output() const {
  return is_standard_output(json_path_) || is_standard_output(svg_path_);
}

std::optional<std::string> Outputs::json_file() const {
  std::error_code ignored;
  return is_file(json_path_) && !std::filesystem::is_other(*json_path_, ignored) ? json_path_ : std::nullopt;
}

void Outputs::save(const Views& views) const {
  if (is_file(json_path_)) replace_file(*json_path_, views.json());
  if (is_file(svg_path_)) replace_file(*svg_path_, views.svg());
}

void Outputs::show(const Views& views) const {
  const auto print_result = [&] {
    if (is_standard_output(json_path_)) return print(views.json());
    if (is_standard_output(svg_path_)) return print(views.svg());
    terminal::Style style = terminal::Style::of_descriptor(STDOUT_FILENO);
    style.colour = style.colour && may_colour_;
    print(views.terminal(style));
  };
  // Files come first, as `| head` may end this process. A full disk must not cost the printed result either.
  try {
    save(views);
  } catch (const UserError&) {
    print_result();
    throw;
  }
  print_result();
}

void print(std::string_view text) {
  if (write_all(STDOUT_FILENO, text) || errno == EPIPE) return;
  throw UserError(fmt::format("cannot write to standard output: {}", std::strerror(errno)),
                  "redirect it elsewhere");
}

}  // namespace rafter::cli
