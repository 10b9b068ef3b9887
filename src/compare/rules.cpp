#include "compare/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "base/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "schema/names.hpp"

namespace rafter::compare {
namespace {

// Remainder loops and their share vary a little with the size of a problem.
constexpr double usual_quality_limit = 0.1;

constexpr std::array timed_names{"time",    "seconds",     "thread-seconds", "wall-time", "cpu-time",
                                 "runtime", "speedup",     "speed",          "gflops",    "rate",
                                 "cycles",  "cpi",         "bandwidth",      "bound",     "roof-fraction",
                                 "samples", "concurrency", "findings"};

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

Quantity quantity_named(std::string_view text) {
  const std::string name = as_plain_name(text);
  if (const auto quantity = from_name<Quantity>(name)) return *quantity;
  constexpr auto known = names_of(Quantity{});
  const std::vector<std::string> names(known.begin(), known.end());
  const std::string choices = join_words(names, "or");
  if (std::ranges::count(timed_names, name) != 0) {
    throw UserError(
        fmt::format("--fail-on cannot gate on '{}': it rests on measured time, which a busy machine moves",
                    text),
        "gate on what is counted or simulated: " + choices);
  }
  const auto nearest = nearest_name(name, names);
  throw UserError(
      fmt::format("--fail-on does not know '{}'", text),
      nearest ? fmt::format("did you mean '{}'? It takes {}", *nearest, choices) : "it takes " + choices);
}

// "5" could be 5% and "0.05" too, so only zero may go without its sign.
double limit_in(std::string_view text, Quantity quantity) {
  double percent = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), percent);
  const std::string_view unit = without_blanks(text.substr(end - text.data()));
  const bool is_percent = unit == "%" || (unit.empty() && percent == 0);
  if (error != std::errc{} || !std::isfinite(percent) || percent < 0 || !is_percent) {
    throw UserError(
        fmt::format("--fail-on takes a percentage for {}, not '{}'", name_of(quantity), text),
        fmt::format("write, for example, {}=5% or {}=0.5%", name_of(quantity), name_of(quantity)));
  }
  if (is_quality(quantity) && percent >= 100) {
    throw UserError(fmt::format("{} cannot fall by more than {}", name_of(quantity), text),
                    "give it a limit under 100%, or none");
  }
  return percent / 100;
}

Rule rule_in(std::string_view text) {
  const size_t sign = text.find('=');
  const Quantity quantity = quantity_named(without_blanks(text.substr(0, sign)));
  if (sign != std::string_view::npos)
    return {quantity, limit_in(without_blanks(text.substr(sign + 1)), quantity)};
  if (is_quality(quantity)) return {quantity, usual_quality_limit};
  throw UserError(fmt::format("--fail-on needs a limit for {}", name_of(quantity)),
                  fmt::format("write, for example, {}=5%", name_of(quantity)));
}

}  // namespace

std::vector<Rule> parse_rules(std::span<const std::string> texts) {
  std::vector<Rule> rules;
  for (const std::string& text : texts) {
    const size_t earlier = rules.size();
    std::istringstream list(text);
    for (std::string item; std::getline(list, item, ',');) {
      if (without_blanks(item).empty()) continue;
      const Rule rule = rule_in(item);
      if (std::ranges::count(rules, rule.quantity, &Rule::quantity) != 0)
        throw UserError(fmt::format("--fail-on names {} twice", name_of(rule.quantity)), "give it one limit");
      rules.push_back(rule);
    }
    if (rules.size() == earlier)
      throw UserError("--fail-on names no quantity", "write, for example, flops=5%,dram=10%,vector-width");
  }
  return rules;
}

std::string rule_text(const Rule& rule) {
  return fmt::format("{}={:g}%", name_of(rule.quantity), 100 * rule.limit);
}

}  // namespace rafter::compare
