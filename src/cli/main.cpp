#include "cli/command_line.hpp"

int main(int argc, char** argv) {
  return rafter::cli::report_failures([&] { return rafter::cli::run_command_line(argc, argv); });
}
