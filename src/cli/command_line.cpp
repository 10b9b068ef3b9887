#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

namespace rafter::cli {

int run_command_line(int argc, char** argv) {
  CLI::App app("How fast could your code run, how fast does it run, and why?", "rafter");
  app.set_version_flag("--version", "rafter " RAFTER_VERSION);
  CLI11_PARSE(app, argc, argv);
  return 0;
}

}  // namespace rafter::cli
