#include "cli/compare_command.hpp"

#include "base/error.hpp"
#include "cli/outputs.hpp"
#include "compare/comparison_json.hpp"
#include "report/comparison_text.hpp"
#include "report/terminal/comparison_report.hpp"
#include "schema/profile_json.hpp"

namespace rafter::cli {
namespace {

class CompareCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "compare",
            .summary = "Show what changed between two profiles, and gate on it",
            .example = "rafter compare old.json new.json --fail-on flops=5%,dram=10%,vector-width",
            .options = {{"OLD", &old_path_, "", "A profile that --json wrote"},
                        {"NEW", &new_path_, "", "Another"},
                        {"--fail-on", &rule_texts_, "RULES", "End with status 1 if one of these gets worse"},
                        outputs_.json_option()}};
  }

  int run() override {
    const std::vector<compare::Rule> rules = compare::parse_rules(rule_texts_);
    outputs_.check();
    const Profile before = profile_from_json(json::Field::read(*old_path_));
    const Profile after = profile_from_json(json::Field::read(*new_path_));
    const compare::Comparison comparison = compare::compare_profiles(before, after);
    const auto gate = rules.empty() ? std::nullopt : std::optional(compare::apply_gate(comparison, rules));
    outputs_.show({.terminal =
                       [&](const terminal::Style& style) {
                         return terminal::comparison_report(comparison, gate, style);
                       },
                   .json =
                       [&] {
                         return json::to_text(
                             to_json(comparison, gate, report::comparison_verdict(comparison)));
                       }});
    if (gate && gate->refusal) throw UserError(gate->refusal->cause, gate->refusal->remedy);
    return gate && gate->result == compare::GateResult::failed ? exit_status::check_failed
                                                               : exit_status::done;
  }

 private:
  std::optional<std::string> old_path_;
  std::optional<std::string> new_path_;
  std::vector<std::string> rule_texts_;
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace rafter::cli
