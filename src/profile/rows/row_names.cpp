#include "profile/rows/row_names.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "profile/rows/runtimes.hpp"
#include "schema/names.hpp"

namespace rafter::profile {
namespace {

SourcePlace place_from(const SourceFrame& frame, const Function& function) {
  return {frame.function.empty() ? function.name : std::string(frame.function), std::string(frame.file),
          frame.line};
}

SourcePlace place_at(const Function& function, uint64_t address) {
  const InlineStack frames = user_frames(*function.module, address);
  return frames.empty() ? SourcePlace{function.name} : place_from(frames.back(), function);
}

template <class Key>
std::vector<std::pair<Key, double>> largest(const std::map<Key, double>& seconds) {
  constexpr size_t most = 8;
  std::vector<std::pair<Key, double>> sorted(seconds.begin(), seconds.end());
  std::ranges::sort(sorted, std::greater{}, &std::pair<Key, double>::second);
  sorted.resize(std::min(sorted.size(), most));
  return sorted;
}

bool is_nameless(const Function& function) { return function.name.starts_with("0x"); }

// What starts `main`, a thread or a parallel region is of no interest.
bool is_start_of(const Function& caller, const Frame& callee) {
  return is_openmp_runtime(caller) || (is_c_library(*caller.module) && !is_c_library(*callee.place.module));
}

// The nearest one that has a name, since a stripped library's inner functions tell its user nothing.
std::optional<SourcePlace> caller_of(std::span<const Frame> frames, const Row& row) {
  if (const size_t depth = row.nest.source.size(); depth > 0) {
    const InlineStack inlined = user_frames(*frames[0].place.module, frames[0].place.address);
    const auto own = std::ranges::find(inlined, row.nest.source.back().function, &SourceFrame::function);
    if (own != inlined.end() && own != inlined.begin())
      return place_from(*std::prev(own), *frames[0].function);
  }
  std::optional<SourcePlace> nameless;
  for (size_t depth = 1; depth < frames.size() && frames[depth].function; ++depth) {
    const Function& caller = *frames[depth].function;
    if (is_start_of(caller, frames[depth - 1])) break;
    if (const auto language = language_interpreted_by(*caller.module))
      return SourcePlace{fmt::format("the {} interpreter", *language)};
    if (!is_nameless(caller)) return place_at(caller, frames[depth].place.address);
    if (!nameless) nameless = {caller.name};
  }
  return nameless;
}

}  // namespace

Loop name_row(const Row& row) {
  if (!row.name.empty()) {
    return {.id = fmt::format("{}:{}", name_of(row.kind), row.name),
            .kind = row.kind,
            .place = {row.name},
            .module = row.function ? row.function->module->path() : "[generated]"};
  }
  const Function& function = *row.function;
  Loop loop{.kind = row.kind, .module = function.module->path(), .address = row.nest.address};
  loop.id = fmt::format("{}+{:#x}{}", std::filesystem::path(loop.module).filename().string(), loop.address,
                        row.kind == RowKind::function ? "f" : "");
  loop.place = row.nest.source.empty() ? place_at(function, loop.address)
                                       : place_from(row.nest.source.back(), function);
  if (row.kind == RowKind::function) loop.place.function = function.name;
  if (row.nest.last_line != 0) loop.last_line = row.nest.last_line;
  return loop;
}

void add_callers_and_callees(const TimedCode& code, const Row& row, std::span<const size_t> stacks,
                             std::span<const Charge> charges, Loop& loop) {
  std::map<std::string, double> callees;
  std::map<std::tuple<std::string, std::optional<std::string>, std::optional<int>>, double> callers;
  double all_seconds = 0;
  for (const size_t stack : stacks) {
    const double seconds = code.log.stacks()[stack].seconds;
    const std::vector<Frame>& frames = code.rows.frames_of(stack);
    const size_t depth = charges[stack].frame;
    all_seconds += seconds;
    if (depth > 0 && frames[depth - 1].function) callees[frames[depth - 1].function->name] += seconds;
    if (row.kind == RowKind::interpreter) continue;
    if (const auto caller = caller_of(std::span(frames).subspan(depth), row))
      callers[{caller->function, caller->file, caller->line}] += seconds;
  }
  for (const auto& [name, seconds] : largest(callees))
    loop.callees.push_back({name, seconds / all_seconds * loop.thread_seconds});
  for (const auto& [place, seconds] : largest(callers))
    loop.callers.push_back({std::make_from_tuple<SourcePlace>(place), seconds / all_seconds});
}

}  // namespace rafter::profile
