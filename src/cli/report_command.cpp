#include "cli/report_command.hpp"

#include "base/error.hpp"
#include "cli/profile_output.hpp"
#include "schema/profile_json.hpp"

namespace rafter::cli {
namespace {

class ReportCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "report",
            .summary = "Show a saved profile or machine",
            .example = "rafter report profile.json --svg roofline.svg",
            .options = {{"FILE", &path_, "", "What --json wrote; '-' is standard input"},
                        outputs_.json_option(),
                        outputs_.svg_option()}};
  }

  int run() override {
    outputs_.check();
    const json::Field document = json::Field::read(*path_);
    show_profile(profile_from_json(document), outputs_);
    return exit_status::done;
  }

 private:
  std::optional<std::string> path_;
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace rafter::cli
