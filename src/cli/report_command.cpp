#include "cli/report_command.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/bench_command.hpp"
#include "cli/comparison_output.hpp"
#include "cli/cuda_bench.hpp"
#include "cli/fp_check_run.hpp"
#include "cli/gpu_command.hpp"
#include "cli/loops_command.hpp"
#include "cli/machine_command.hpp"
#include "cli/profile_output.hpp"
#include "compare/formats.hpp"
#include "compare/named_machines.hpp"
#include "diagnose/diagnose.hpp"
#include "model/projection.hpp"
#include "ranks/folder_merge.hpp"
#include "report/network_text.hpp"
#include "report/rank_bench_text.hpp"
#include "report/scale_text.hpp"
#include "schema/bench_json.hpp"
#include "schema/fp_check_json.hpp"
#include "schema/gpu_bench_json.hpp"
#include "schema/gpu_json.hpp"
#include "schema/loops_json.hpp"
#include "schema/machine_json.hpp"
#include "schema/network_json.hpp"
#include "schema/profile_json.hpp"
#include "schema/rank_bench_json.hpp"
#include "schema/scale_json.hpp"
#include "topics/solution.hpp"

namespace rafter::cli {
namespace {

class ReportCommand : public ParsedCommand {
 public:
  Usage usage() override {
    return {
        .name = "report",
        .summary = "Show a saved result again",
        .example = "rafter report profile.json --svg roofline.svg",
        .options = {
            {"FILE", &path_, "",
             "What --json wrote, a folder that MPI ranks left, or a machine's name; '-' is standard input"},
            {"--machine", &target_, "FILE|NAME",
             "Model the profile on another machine: a file, or " +
                 join_words(compare::machine_names(), "or")},
            outputs_.json_option(),
            outputs_.svg_option(),
            outputs_.html_option(),
            outputs_.markdown_option()}};
  }

  int run() override {
    outputs_.check(*path_);
    if (target_) read_target();
    if (std::error_code ignored; path_ != "-" && std::filesystem::is_directory(*path_, ignored)) {
      const ranks::Folder folder(*path_);
      Profile profile = ranks::merge_folder(folder, folder.list());
      diagnose::place_and_diagnose(profile);
      return show(profile);
    }
    const json::Field document = compare::read_file_or_machine(*path_);
    const std::string format =
        document.format_among({profile_format, machine_format, bench_format, gpu_format, fp_check_format,
                               loops_format, scale_format, network_format, topics::model_format,
                               compare::comparison_format, compare::machine_comparison_format,
                               compare::scale_comparison_format, compare::gpu_comparison_format});
    if (format == profile_format) return show(profile_from_json(document));
    if (format != machine_format) {
      if (target_)
        throw UserError(fmt::format("--machine projects a profile, and '{}' is a {}", *path_, format),
                        "leave it out");
      show_unplaced(format, document);
      return exit_status::done;
    }
    if (target_) {
      throw UserError(fmt::format("--machine projects a profile, and '{}' is a machine", *path_),
                      "compare two machines with 'rafter compare'");
    }
    show_machine(compare::machine_in(document, *path_), outputs_);
    return exit_status::done;
  }

 private:
  void show_unplaced(const std::string& format, const json::Field& document) const {
    if (format == fp_check_format) return show_fp_check(fp_check_from_json(document), outputs_);
    if (format == loops_format) return show_loops(loops_from_json(document), outputs_);
    if (format == gpu_format) return show_gpu_report(gpu_report_from_json(document), outputs_);
    if (format == scale_format) return show(scale_from_json(document), report::scale_document);
    if (format == network_format) return show(network_from_json(document), report::network_document);
    if (format == topics::model_format) {
      const topics::Solution solution = topics::solve_again(document);
      return outputs_.show(solution.document, solution.json);
    }
    if (format != bench_format) return show_saved_comparison(document, outputs_);
    if (is_rank_bench(document)) return show(rank_bench_from_json(document), report::rank_bench_document);
    if (is_gpu_bench(document)) return show_gpu_bench(gpu_bench_from_json(document), outputs_);
    show_bench(bench_from_json(document), outputs_);
  }

  template <class Result>
  void show(const Result& result, report::Document (*document_of)(const Result&)) const {
    outputs_.show(document_of(result), to_json(result));
  }

  void read_target() {
    outputs_.check(*target_);
    for (const std::string& input : {*path_, *target_}) {
      if (outputs_.json_replaces(input))
        throw UserError(fmt::format("--json would replace '{}' with a projection", input),
                        "name another file");
    }
    if (path_ == "-" && target_ == "-")
      throw UserError("FILE and --machine are both standard input", "name a file for one of them");
    machine_ = compare::read_cpu(*target_);
  }

  int show(const Profile& profile) const {
    show_profile(machine_ ? model::project(profile, *machine_) : profile, outputs_);
    return exit_status::done;
  }

  std::optional<std::string> target_;
  std::optional<Machine> machine_;
  std::optional<std::string> path_;
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace rafter::cli
