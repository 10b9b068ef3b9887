#pragma once

#include <memory>

#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "schema/machine.hpp"

namespace rafter::cli {

std::unique_ptr<Command> make_machine_command();

void show_machine(const Machine& machine, const Outputs& outputs);

}  // namespace rafter::cli
