#include "profile/rows/row_names.hpp"

#include <fmt/core.h>

#include "base/statistics.hpp"
#include "base/text.hpp"
#include "profile/rows/runtimes.hpp"

namespace rafter::profile {
namespace {

// From the symbols alone, since most callers are never decoded.
std::string name_at(CodeAddress place) {
  const auto extent = place.module->extent_at(place.address);
  return function_name(*place.module, extent ? extent->range.begin : place.address);
}

// What starts `main`, a thread or a parallel region is of no interest.
bool is_start_of(CodeAddress caller, CodeAddress callee) {
  return is_openmp_runtime(*caller.module, name_at(caller)) ||
         (is_c_library(*caller.module) && !is_c_library(*callee.module));
}

// The nearest one that has a name, since a stripped library's inner functions tell its user nothing.
std::optional<SourcePlace> caller_of(std::span<const CodeAddress> frames, const Row& row) {
  if (!row.nest.source.empty()) {
    const InlineStack inlined = user_frames(*frames[0].module, frames[0].address);
    const auto own = std::ranges::find(inlined, row.nest.source.back().function, &SourceFrame::function);
    if (own != inlined.end() && own != inlined.begin())
      return place_from(*std::prev(own), name_at(frames[0]));
  }
  std::optional<SourcePlace> nameless;
  for (size_t depth = 1; depth < frames.size() && !is_start_of(frames[depth], frames[depth - 1]); ++depth) {
    if (const auto language = language_interpreted_by(*frames[depth].module))
      return nameless.value_or(SourcePlace{fmt::format("the {} interpreter", *language)});
    const std::string name = name_at(frames[depth]);
    // These only pass on their caller's wish, as malloc does to its helpers.
    if (is_c_library(*frames[depth].module) || name.starts_with("operator new")) continue;
    if (!is_nameless(name)) return place_at(frames[depth], name);
    if (!nameless) nameless = {name};
  }
  return nameless;
}

// Outward from a library's loop: the way into each library, and last the caller in the program itself.
std::vector<std::string> chain_of(std::span<const CodeAddress> frames) {
  std::vector<std::string> chain;
  for (size_t first = 0, end = 0; first < frames.size(); first = end) {
    const Module& module = *frames[first].module;
    if (first > 0 && is_start_of(frames[first], frames[first - 1])) break;
    if (const auto language = language_interpreted_by(module)) {
      chain.push_back(fmt::format("the {} interpreter", *language));
      break;
    }
    std::string found;
    for (end = first; end < frames.size() && frames[end].module == &module; ++end) {
      const std::string name = name_at(frames[end]);
      if (end > 0 && !is_nameless(name) && (module.is_library() || found.empty())) found = name;
    }
    if (first > 0 || !found.empty()) chain.push_back(found.empty() ? module_name(module.path()) : found);
    if (!module.is_library()) break;
  }
  return chain;
}

std::vector<Caller> largest_callers(const std::map<SourcePlace, double>& weights, double whole) {
  std::vector<Caller> callers;
  for (const auto& [place, weight] : largest(weights)) callers.push_back({place, weight / whole});
  return callers;
}

}  // namespace

SourcePlace place_from(const SourceFrame& frame, const std::string& function) {
  return {frame.function.empty() ? function : std::string(frame.function), std::string(frame.file),
          frame.line};
}

SourcePlace place_at(CodeAddress place, const std::string& function) {
  const InlineStack frames = user_frames(*place.module, place.address);
  return frames.empty() ? SourcePlace{function} : place_from(frames.back(), function);
}

Loop name_row(const Row& row) {
  if (!row.name.empty()) {
    return {.id = row.id,
            .kind = row.kind,
            .place = {row.name},
            .module = row.interpreter ? row.interpreter->path() : "[generated]"};
  }
  const Function& function = *row.function;
  Loop loop{.id = row.id, .kind = row.kind, .module = function.module->path(), .address = row.nest.address};
  loop.place = row.nest.source.empty() ? place_at({function.module, loop.address}, function.name)
                                       : place_from(row.nest.source.back(), function.name);
  if (row.kind == RowKind::function) loop.place.function = function.name;
  if (row.nest.last_line != 0) loop.last_line = row.nest.last_line;
  return loop;
}

void CallFinder::add_callers_and_callees(const Row& row, std::span<const size_t> stacks,
                                         std::span<const Charge> charges, Loop& loop) const {
  std::map<std::string, double> callees;
  std::map<SourcePlace, double> callers;
  double all_seconds = 0;
  for (const size_t stack : stacks) {
    const double seconds = code_.log.stacks()[stack].seconds;
    const std::vector<Frame>& frames = code_.rows.frames_of(stack);
    const size_t depth = charges[stack].frame;
    all_seconds += seconds;
    if (const Function* callee = depth > 0 ? frames[depth - 1].function : nullptr) {
      const bool is_foreign = is_nameless(callee->name) && callee->module != frames[depth].place.module;
      callees[is_foreign ? module_name(callee->module->path()) : callee->name] += seconds;
    }
    if (row.kind == RowKind::interpreter) continue;
    if (const auto caller = caller_of(std::span(code_.log.stacks()[stack].stack->frames).subspan(depth), row))
      callers[*caller] += seconds;
  }
  for (const auto& [name, seconds] : largest(callees))
    loop.callees.push_back({name, seconds / all_seconds * loop.thread_seconds});
  loop.callers = largest_callers(callers, all_seconds);
  if (row.kind != RowKind::interpreter) add_from_deep_stacks(row, loop);
}

void CallFinder::add_from_deep_stacks(const Row& row, Loop& loop) const {
  std::map<SourcePlace, double> callers;
  std::map<std::vector<std::string>, double> chains;
  double samples = 0;
  for (const auto& [stack, its_samples] : code_.log.deep_stacks()) {
    // The sample may be in a callee that is charged to the row.
    constexpr size_t most_callee_frames = 3;
    const auto own = std::ranges::find_if(stack.frames, [&](CodeAddress frame) {
      return frame.module == row.function->module && row.function->contains(frame.address);
    });
    const std::span frames(own, stack.frames.end());
    const size_t callees = stack.frames.size() - frames.size();
    if (frames.empty() || callees > (loop.callees.empty() ? 0 : most_callee_frames)) continue;
    if (std::ranges::any_of(stack.frames, [](CodeAddress frame) { return is_mpi_library(*frame.module); }))
      continue;
    samples += its_samples;
    if (const auto caller = caller_of(frames, row)) callers[*caller] += its_samples;
    if (row.function->module->is_library()) chains[chain_of(frames)] += its_samples;
  }
  double seen_share = 0;
  for (const Caller& caller : loop.callers)
    seen_share += is_nameless(caller.place.function) ? 0 : caller.share;
  if (seen_share < 0.5 && !callers.empty()) loop.callers = largest_callers(callers, samples);
  if (!chains.empty()) loop.call_chain = largest(chains).front().first;
}

}  // namespace rafter::profile
