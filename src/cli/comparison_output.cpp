#include "cli/comparison_output.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "compare/comparison_json.hpp"
#include "compare/formats.hpp"
#include "compare/named_machines.hpp"
#include "report/comparison_text.hpp"
#include "report/gpu/change_text.hpp"
#include "report/html/comparison_page.hpp"
#include "report/machine_comparison_text.hpp"
#include "report/markdown/comparison_markdown.hpp"
#include "report/scale_text.hpp"
#include "report/svg/comparison_svg.hpp"
#include "report/terminal/comparison_report.hpp"
#include "report/terminal/machine_comparison_report.hpp"
#include "report/verdict.hpp"
#include "schema/gpu_json.hpp"
#include "schema/machine_json.hpp"
#include "schema/profile_json.hpp"
#include "schema/scale_json.hpp"

namespace rafter::cli {
namespace {

using Results = std::array<json::Field, 2>;
using Names = std::array<std::string, 2>;

std::optional<compare::Gate> show_profiles(const Results& results, const std::vector<compare::Rule>& rules,
                                           const Outputs& outputs) {
  const Profile before = profile_from_json(results[0]), after = profile_from_json(results[1]);
  const compare::Comparison comparison = compare::compare_profiles(before, after);
  auto gate = rules.empty() ? std::nullopt : std::optional(compare::apply_gate(comparison, rules));
  outputs.show(
      {.terminal =
           [&](const terminal::Style& style) { return terminal::comparison_report(comparison, gate, style); },
       .json =
           [&] {
             return json::to_text(to_json(
                 comparison, gate,
                 {report::comparison_verdict(comparison), report::verdict(before), report::verdict(after)}));
           },
       .svg = [&] { return svg::comparison_svg(comparison, gate); },
       .html = [&] { return html::comparison_page(comparison, gate); },
       .markdown = [&] { return markdown::comparison_markdown(comparison, gate); }});
  return gate;
}

void show_machines(const Results& results, const Names& names, const Outputs& outputs) {
  const Machine before = compare::machine_in(results[0], names[0]),
                after = compare::machine_in(results[1], names[1]);
  const compare::MachineComparison comparison = compare::compare_machines(before, after);
  outputs.show(
      {.terminal =
           [&](const terminal::Style& style) {
             return terminal::machine_comparison_report(comparison, style);
           },
       .json = [&] { return json::to_text(to_json(comparison, report::machine_verdict(comparison))); },
       .svg = [&] { return svg::comparison_svg(comparison); },
       .html = [&] { return html::comparison_page(comparison); },
       .markdown = [&] { return markdown::comparison_markdown(comparison); }});
}

void show_studies(const Results& results, const Names& names, const Outputs& outputs) {
  const compare::ScaleComparison comparison =
      compare::compare_studies({scale_from_json(results[0]), scale_from_json(results[1])}, names);
  outputs.show(report::scale_document(comparison), to_json(comparison));
}

void show_gpu_reports(const Results& results, const Outputs& outputs) {
  const compare::GpuComparison comparison =
      compare::compare_gpu_reports({gpu_report_from_json(results[0]), gpu_report_from_json(results[1])});
  outputs.show(report::change_document(comparison), to_json(comparison));
}

const char* kind_of(const std::string& format) {
  return format == profile_format   ? "a profile"
         : format == machine_format ? "a machine"
         : format == scale_format   ? "a scaling study"
                                    : "a CUDA report";
}

compare::Rule rule_in(const json::Field& rule) {
  return {rule["quantity"].as<compare::Quantity>(), rule["limit"].as<double>()};
}

}  // namespace

int show_comparison(const Results& results, const Names& names, const std::vector<compare::Rule>& rules,
                    const Outputs& outputs) {
  Names formats;
  for (const size_t side : {0, 1})
    formats[side] = results[side].format_among({profile_format, machine_format, scale_format, gpu_format});
  const std::string& format = formats[0];
  if (format != formats[1]) {
    const bool may_project = std::ranges::is_permutation(formats, Names{profile_format, machine_format});
    throw UserError(
        fmt::format("'{}' is {} and '{}' is {}", names[0], kind_of(format), names[1], kind_of(formats[1])),
        may_project ? "name two of a kind, or project the profile with 'rafter report FILE --machine MACHINE'"
                    : "name two of a kind");
  }
  if (format == profile_format) {
    const auto gate = show_profiles(results, rules, outputs);
    if (gate && gate->refusal) throw UserError(gate->refusal->cause, gate->refusal->remedy);
    return gate && gate->result == compare::GateResult::failed ? exit_status::check_failed
                                                               : exit_status::done;
  }
  if (!rules.empty())
    throw UserError(fmt::format("--fail-on judges profiles, and '{}' is {}", names[0], kind_of(format)),
                    "leave it out");
  if (format == machine_format) show_machines(results, names, outputs);
  if (format == scale_format) show_studies(results, names, outputs);
  if (format == gpu_format) show_gpu_reports(results, outputs);
  return exit_status::done;
}

void show_saved_comparison(const json::Field& saved, const Outputs& outputs) {
  const auto format = saved["format"].as<std::string>();
  saved.expect_format(format, compare::comparison_version);
  const json::Field before = saved["old"], after = saved["new"], gate = saved["gate"];
  if (format == compare::machine_comparison_format)
    return show_machines({before, after}, {"old", "new"}, outputs);
  if (format == compare::gpu_comparison_format) return show_gpu_reports({before, after}, outputs);
  if (format == compare::scale_comparison_format)
    return show_studies({before["study"], after["study"]},
                        {before["name"].as<std::string>(), after["name"].as<std::string>()}, outputs);
  show_profiles({before["profile"], after["profile"]},
                gate.is_null() ? std::vector<compare::Rule>{} : gate["rules"].list(rule_in), outputs);
}

}  // namespace rafter::cli
