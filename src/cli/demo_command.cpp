#include "cli/demo_command.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "cli/run_command.hpp"
#include "report/terminal/terminal_progress.hpp"

namespace rafter::cli {
namespace {

// Found from the executable's own place, so that a build or an installation can be moved.
std::string demo_program() {
  std::error_code error;
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe", error).parent_path().parent_path();
  std::string program = prefix / "libexec/rafter/demo";
  if (!std::filesystem::exists(program, error)) {
    throw UserError(fmt::format("the demo's program is not at '{}'", program),
                    "keep libexec/ beside the bin/ that holds rafter, or build Rafter again");
  }
  return program;
}

class DemoCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "demo",
            .summary = "Profile a bundled program, to see all of it at a glance",
            .example = "rafter demo --svg demo.svg",
            .options = {outputs_.json_option(), outputs_.svg_option(), outputs_.html_option()}};
  }

  int run() override {
    outputs_.check();
    const std::string program = demo_program();
    terminal::TerminalProgress().say(
        "The demo has a memory-bound, a compute-bound and a badly written loop: see examples/demo.c.");
    return run_and_show({.command = {program}}, outputs_);
  }

 private:
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<Command> make_demo_command() { return std::make_unique<DemoCommand>(); }

}  // namespace rafter::cli
