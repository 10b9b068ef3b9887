#include "cli/report_command.hpp"

#include "base/error.hpp"
#include "cli/machine_command.hpp"
#include "cli/profile_output.hpp"
#include "diagnose/diagnose.hpp"
#include "ranks/folder_merge.hpp"
#include "schema/machine_json.hpp"
#include "schema/profile_json.hpp"

namespace rafter::cli {
namespace {

class ReportCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "report",
            .summary = "Show a saved profile or machine",
            .example = "rafter report profile.json --svg roofline.svg",
            .options = {{"FILE", &path_, "",
                         "What --json wrote, or a folder that MPI ranks left; '-' is standard input"},
                        outputs_.json_option(),
                        outputs_.svg_option(),
                        outputs_.html_option()}};
  }

  int run() override {
    outputs_.check(*path_);
    if (std::error_code ignored; path_ != "-" && std::filesystem::is_directory(*path_, ignored)) {
      const ranks::Folder folder(*path_);
      Profile profile = ranks::merge_folder(folder, folder.list());
      diagnose::place_and_diagnose(profile);
      show_profile(profile, outputs_);
      return exit_status::done;
    }
    const json::Field document = json::Field::read(*path_);
    if (document.format_among({profile_format, machine_format}) == machine_format) {
      show_machine(machine_from_json(document), outputs_);
    } else {
      show_profile(profile_from_json(document), outputs_);
    }
    return exit_status::done;
  }

 private:
  std::optional<std::string> path_;
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace rafter::cli
