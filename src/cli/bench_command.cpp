#include "cli/bench_command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"
#include "report/html/bench_page.hpp"
#include "report/svg/bench_svg.hpp"
#include "report/terminal/bench_report.hpp"
#include "schema/bench_json.hpp"

namespace rafter::cli {
namespace {

class BenchHandover : public Command {
 public:
  Usage usage() override { return {.name = "bench", .summary = bench_summary}; }

  int parse_and_run(std::span<const std::string> words) override {
    words_.assign(words.begin(), words.end());
    return run();
  }

  int run() override {
    // The ladders choose their teams, and pin them as the roofs' were.
    for (const char* name : {"OMP_PROC_BIND", "OMP_PLACES", "OMP_DYNAMIC", "OMP_THREAD_LIMIT",
                             "GOMP_CPU_AFFINITY", "KMP_AFFINITY"})
      unsetenv(name);
    std::string program = companion_path("bench");
    std::vector<char*> arguments{program.data()};
    for (std::string& word : words_) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execv(program.c_str(), arguments.data());
    throw UserError(fmt::format("cannot start '{}': {}", program, std::strerror(errno)),
                    "keep libexec/ beside the bin/ that holds rafter, or build Rafter again");
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace

std::unique_ptr<Command> make_bench_command() { return std::make_unique<BenchHandover>(); }

void show_bench(const Bench& bench, const Outputs& outputs) {
  outputs.show(
      {.terminal = [&](const terminal::Style& style) { return terminal::bench_report(bench, style); },
       .json = [&] { return json::to_text(to_json(bench)); },
       .svg = [&] { return svg::bench_svg(bench); },
       .html = [&] { return html::bench_page(bench); }});
}

}  // namespace rafter::cli
