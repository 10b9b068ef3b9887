#include "cli/compare_command.hpp"

#include "base/error.hpp"
#include "cli/comparison_output.hpp"
#include "compare/named_machines.hpp"

namespace rafter::cli {
namespace {

class CompareCommand : public ParsedCommand {
 public:
  Usage usage() override {
    return {.name = "compare",
            .summary = "Show what changed between two profiles, machines, scaling studies or CUDA reports",
            .example = "rafter compare old.json new.json --fail-on flops=5%,dram=10%,vector-width",
            .options = {{"OLD", &old_path_, "",
                         "What --json wrote for run, machine, scale or gpu, or a machine's name"},
                        {"NEW", &new_path_, "", "Another of the same kind"},
                        {"--fail-on", &rule_texts_, "RULES",
                         "End with status 1 if the total or a loop gets worse by more than a limit, in "
                         "instructions, flops, divisions, core-bytes, l2, l3, dram, vector-width or fma"},
                        outputs_.markdown_option(),
                        outputs_.json_option(),
                        outputs_.svg_option(),
                        outputs_.html_option()}};
  }

  int run() override {
    const std::vector<compare::Rule> rules = compare::parse_rules(rule_texts_);
    if (old_path_ == "-" && new_path_ == "-")
      throw UserError("OLD and NEW are both standard input", "name a file for one of them");
    return show_comparison({read(*old_path_), read(*new_path_)}, {*old_path_, *new_path_}, rules, outputs_);
  }

 private:
  json::Field read(const std::string& path) const {
    outputs_.check_kept(path);
    return compare::read_file_or_machine(path);
  }

  std::optional<std::string> old_path_;
  std::optional<std::string> new_path_;
  std::vector<std::string> rule_texts_;
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace rafter::cli
