#include "cli/run_command.hpp"

#include "base/error.hpp"
#include "cli/profile_output.hpp"
#include "model/placement.hpp"
#include "probe/machine_cache.hpp"
#include "report/terminal/terminal_progress.hpp"

namespace rafter::cli {
namespace {

class RunCommand : public Command {
 public:
  Usage usage() override {
    return {
        .name = "run",
        .summary = "Put a program's loops on this machine's roofline",
        .example = "rafter run --exact --svg roofline.svg -- ./solver input.dat",
        .options =
            {{"--exact", &exact_, "", "Run twice: untouched for the times, then counted (the default)"},
             {"--time-only", &time_only_, "", "Run once and patch nothing: times without counts"},
             {"--reset", &options_.reset_command, "CMD", "A shell command to run between the two runs"},
             {"--sampler", &sampler_, "", "How to sample; by default perf where allowed", {"perf", "ptrace"}},
             outputs_.json_option(),
             outputs_.svg_option()},
        .program = &options_.command};
  }

  int run() override {
    if (time_only_ && (exact_ || options_.reset_command)) {
      throw UserError(
          std::string(exact_ ? "--exact" : "--reset") + " needs two runs, and --time-only makes one",
          "leave out one of the two");
    }
    options_.mode = time_only_ ? RunMode::time_only : RunMode::exact;
    if (sampler_) options_.sampler = sampler_ == "perf" ? SamplerKind::perf : SamplerKind::ptrace;
    return run_and_show(options_, outputs_);
  }

 private:
  profile::RunOptions options_;
  bool exact_ = false;
  bool time_only_ = false;
  std::optional<std::string> sampler_;
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

int run_and_show(profile::RunOptions options, const Outputs& outputs) {
  outputs.check();
  options.output_to_standard_error = outputs.takes_standard_output();
  profile::check_can_run(options);

  terminal::TerminalProgress progress;
  std::vector<std::string> machine_notes;
  const Machine machine = probe::current_machine(progress, machine_notes);
  const auto placed = [&](Profile profile) {
    profile.machine = machine;
    profile.notes.insert(profile.notes.end(), machine_notes.begin(), machine_notes.end());
    model::place_loops(profile);
    return profile;
  };
  auto [profile, status] = profile::profile_program(
      options, progress, [&](Profile timed) { save_profile(placed(std::move(timed)), outputs); });
  progress.end_steps();
  show_profile(placed(std::move(profile)), outputs);
  return status;
}

}  // namespace rafter::cli
