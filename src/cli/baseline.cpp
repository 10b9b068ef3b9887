#include "cli/baseline.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "compare/matching.hpp"
#include "report/terminal/terminal_progress.hpp"
#include "schema/profile_json.hpp"

namespace rafter::cli {

void use_baseline(const std::string& path, const Outputs& outputs, profile::RunOptions& options) {
  if (path == "-")
    throw UserError("--baseline cannot read standard input, which is the program's", "name a file");
  if (!options.caches.empty())
    throw UserError("--baseline and --caches both say which caches to simulate", "leave out one of the two");
  outputs.check(path);
  const bool is_exact = options.mode == RunMode::exact;
  if (!is_exact && outputs.json_replaces(path))
    throw UserError(fmt::format("--json would replace the baseline '{}' with estimates", path),
                    "add --exact, or name another file");
  Profile baseline = profile_from_json(json::Field::read(path));
  compare::check_can_match(baseline.loops);
  if (options.simulates_caches && options.mode != RunMode::time_only) {
    options.caches = baseline.caches;
    if (baseline.caches.empty())
      terminal::TerminalProgress().say(
          "The baseline has no traffic, so this machine's own caches are simulated.");
  }
  if (!is_exact)
    terminal::TerminalProgress().say(
        "Without --exact, only the baseline's caches are used, and not its functions.");
  options.baseline = {path, std::move(baseline)};
}

Outputs outputs_while_running(const profile::RunOptions& options, const Outputs& outputs) {
  return options.baseline && outputs.json_replaces(options.baseline->path) ? outputs.without_json() : outputs;
}

Outputs outputs_for(const profile::RunResult& result, const profile::RunOptions& options,
                    const Outputs& outputs) {
  const auto& baseline = options.baseline;
  if (!baseline || !outputs.json_replaces(baseline->path)) return outputs;
  const bool ended_well = result.exit_status == 0 || result.exit_status == baseline->profile.exit_status;
  if (ended_well && result.profile.total.work) return outputs;
  terminal::TerminalProgress().say(fmt::format("The run {}, so the baseline '{}' is left as it was.",
                                               ended_well ? "gave no counts" : "failed", baseline->path));
  return outputs.without_json();
}

}  // namespace rafter::cli
