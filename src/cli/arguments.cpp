#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace rafter::cli {
namespace {

bool is_flag(const Option& option) { return std::holds_alternative<bool*>(option.target); }
bool is_positional(const Option& option) { return !option.name.starts_with('-'); }
bool is_word_list(const Option& option) {
  return is_positional(option) && std::holds_alternative<std::vector<std::string>*>(option.target);
}

[[noreturn]] void fail(const Usage& usage, const std::string& cause) {
  throw UserError(cause, fmt::format("see 'rafter {} --help'", usage.name));
}

// Checks the text that was given for an option and stores it in the option's target.
struct Store {
  const Usage& usage;
  const Option& option;
  const std::string& text;

  [[noreturn]] void refuse(const std::string& expected) const {
    fail(usage, fmt::format("{} takes {}, not '{}'", option.name, expected, text));
  }
  void operator()(bool* flag) const {
    if (flag != nullptr) *flag = true;
  }
  void operator()(std::optional<std::string>* target) const {
    if (!option.choices.empty() && std::ranges::count(option.choices, text) == 0) {
      refuse(join_words(option.choices, "or"));
    }
    // `--json --svg x` has lost a file name; it does not ask for a file called --svg.
    if (text.empty() || (text.starts_with("--") && !is_positional(option))) {
      refuse("a " + (is_positional(option) ? "name" : option.value_name));
    }
    *target = text;
  }
  void operator()(std::vector<std::string>* target) const {
    std::optional<std::string> one;
    (*this)(&one);
    target->push_back(*one);
  }
  template <class Number>
  void operator()(std::optional<Number>* target) const {
    constexpr bool is_whole = std::is_integral_v<Number>;
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number) || number <= 0 ||
        (is_whole && number != std::floor(number))) {
      refuse(is_whole ? "a whole number above zero" : "a number above zero, such as 2.5");
    }
    const double most = std::min<double>(option.most, std::numeric_limits<Number>::max());
    if (number > most) refuse(fmt::format("at most {}", most));
    *target = static_cast<Number>(number);
  }
};

// CLI11 never sees the program's words: it would take some for options, and split one like "[a,b]".
size_t count_own_words(const Usage& usage, std::span<const std::string> words) {
  if (usage.passed_on != nullptr) return std::ranges::find(words, "--") - words.begin();
  if (usage.program == nullptr) return words.size();
  size_t count = 0;
  while (count < words.size() && words[count].starts_with('-') && words[count] != "--") {
    const auto option = std::ranges::find(usage.options, words[count], &Option::name);
    count += option != usage.options.end() && !is_flag(*option) ? 2 : 1;
  }
  return std::min(count, words.size());
}

class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(const Usage& usage) : usage_(usage) { column_width(26); }

  std::string make_usage(const CLI::App*, std::string) const override {
    std::string line = fmt::format("\nUsage: rafter {} [OPTIONS]", usage_.name);
    for (const Option& option : usage_.options) {
      if (is_positional(option))
        line += is_word_list(option) ? fmt::format(" [{}...]", option.name) : " " + option.name;
    }
    return line + (usage_.program != nullptr ? " -- PROGRAM [ARGS...]\n" : "\n");
  }

 private:
  const Usage& usage_;
};

void declare(CLI::App& app, const Usage& usage) {
  app.formatter(std::make_shared<HelpFormatter>(usage));
  app.set_help_flag("-h,--help", "Show this help");
  if (!usage.example.empty()) app.footer("Example: " + usage.example);
  app.allow_extras();
  for (const Option& option : usage.options) {
    if (is_flag(option)) {
      app.add_flag(option.name)->description(option.help)->disable_flag_override();
    } else {
      CLI::Option* declared =
          app.add_option(option.name)
              ->description(option.help)
              ->type_name(option.choices.empty() ? option.value_name
                                                 : fmt::format("{}", fmt::join(option.choices, "|")))
              ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
      if (option.bare_value) declared->expected(0, 1);
      if (is_word_list(option)) declared->expected(0, -1)->allow_extra_args();
    }
  }
}

[[noreturn]] void refuse_option(const Usage& usage, const std::string& word) {
  std::vector<std::string> names;
  for (const Option& option : usage.options) {
    if (!is_positional(option)) names.push_back(option.name);
  }
  const std::string cause =
      fmt::format("unknown option '{}'{}{}", word, usage.where.empty() ? "" : " ", usage.where);
  if (!usage.where.empty()) throw UserError(cause, "there it takes " + join_words(names, "and"));
  // Their dashes would make any two look alike.
  for (std::string& name : names) name.erase(0, 2);
  const size_t start = std::min(word.find_first_not_of('-'), word.size());
  if (const auto nearest = nearest_name(word.substr(start, word.find('=') - start), names))
    throw UserError(cause, fmt::format("did you mean --{}?", *nearest));
  fail(usage, cause);
}

[[noreturn]] void refuse_for_want_of(const CLI::App& app, const Usage& usage, const Option& missing) {
  for (const Option& option : usage.options) {
    const std::vector<std::string>& given = app.get_option(option.name)->results();
    if (!option.bare_value || given.empty() || given.back().empty()) continue;
    throw UserError(
        fmt::format("{} is missing, as {} took '{}' for its own", missing.name, option.name, given.back()),
        fmt::format("put {} last", option.name));
  }
  fail(usage, missing.name + " is missing");
}

void store_results(const CLI::App& app, const Usage& usage) {
  for (const Option& option : usage.options) {
    const std::vector<std::string>& given = app.get_option(option.name)->results();
    for (const std::string& text : given)
      std::visit(Store{usage, option, text.empty() ? option.bare_value.value_or("") : text}, option.target);
  }
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    if (!word.starts_with('-')) fail(usage, fmt::format("unexpected argument '{}'", word));
    refuse_option(usage, word);
  }
  for (const Option& option : usage.options) {
    if (is_positional(option) && !is_word_list(option) && app.count(option.name) == 0)
      refuse_for_want_of(app, usage, option);
  }
}

}  // namespace

std::optional<std::string> parse_arguments(const Usage& usage, std::span<const std::string> words) {
  const std::span own = words.first(count_own_words(usage, words));
  CLI::App app(usage.summary, "rafter " + usage.name);
  declare(app, usage);
  try {
    app.parse(std::vector<std::string>(own.rbegin(), own.rend()));
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::ParseError& error) {
    fail(usage, error.what());
  }
  store_results(app, usage);
  if (usage.passed_on != nullptr && own.size() < words.size()) {
    const std::span rest = words.subspan(own.size() + 1);
    usage.passed_on->assign(rest.begin(), rest.end());
  }
  if (usage.program != nullptr) {
    std::span program = words.subspan(own.size());
    if (!program.empty() && program.front() == "--") program = program.subspan(1);
    const bool is_replaced = !usage.in_place_of_program.empty() && app.count(usage.in_place_of_program) != 0;
    if (is_replaced && !program.empty()) {
      throw UserError(
          fmt::format("both {} and the program '{}' were named", usage.in_place_of_program, program.front()),
          "leave out one of the two");
    }
    if (program.empty() && !is_replaced) {
      throw UserError("no program was named", fmt::format("call 'rafter {} -- PROGRAM ARGS...'", usage.name));
    }
    usage.program->assign(program.begin(), program.end());
  }
  return std::nullopt;
}

}  // namespace rafter::cli
