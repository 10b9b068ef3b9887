#include <cstdio>
#include <exception>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command_line.hpp"

int main(int argc, char** argv) {
  try {
    return rafter::cli::run_command_line(argc, argv);
  } catch (const rafter::UserError& error) {
    std::fprintf(stderr, "rafter: %s\n", rafter::printable(error.what()).c_str());
    return error.status();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rafter: internal error: %s; please report it, with the command\n",
                 rafter::printable(error.what()).c_str());
    return rafter::exit_status::internal_error;
  }
}
