// A call in each iteration, which keeps a loop from using vectors.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "diagnose/core_changes.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {
namespace {

// "exp" for glibc's __exp_fma, __ieee754_exp_fma, expf32x or exp@GLIBC_2.29, if libmvec has a vector version.
std::optional<std::string> vector_math_name(std::string_view name) {
  const bool is_internal = name.starts_with("__");
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  if (name.starts_with("ieee754_")) name.remove_prefix(std::string_view("ieee754_").size());
  name = name.substr(0, name.find_first_of(is_internal ? "_@" : "@"));
  for (const std::string_view known :
       {"exp",  "exp2", "exp10", "expm1", "log",  "log2", "log10", "log1p", "pow",  "sin",  "cos",  "tan",
        "asin", "acos", "atan",  "atan2", "sinh", "cosh", "tanh",  "erf",   "erfc", "cbrt", "hypot"}) {
    if (!name.starts_with(known)) continue;
    const std::string_view suffix = name.substr(known.size());
    if (suffix.empty() || suffix == "f64" || suffix == "f32x") return std::string(known);
    if (suffix == "f" || suffix == "f32") return std::string(known) + 'f';
  }
  return std::nullopt;
}

std::optional<Advice> advise_vector_math(const Subject& row, const InnerLoop& inner) {
  std::vector<std::string> names;
  double seconds = 0;
  bool is_single = true;
  for (const Callee& callee : row.loop.callees) {
    const auto name =
        callee.function.starts_with("libm.so") ? "the math library" : vector_math_name(callee.function);
    // A callee without a vector version keeps the whole loop scalar.
    if (!name && callee.thread_seconds > 0.1 * row.loop.thread_seconds) return std::nullopt;
    if (!name) continue;
    seconds += callee.thread_seconds;
    is_single = is_single && name->ends_with('f') && *name != "erf";
    if (std::ranges::count(names, *name) == 0) names.push_back(*name);
  }
  if (seconds < 0.5 * row.loop.thread_seconds) return std::nullopt;
  // The scalar versions of single precision compute in double.
  const double lanes = widest_bits(row) / (is_single ? 32.0 : 64.0);
  if (lanes < 2) return std::nullopt;
  Limits after = limits_of(row);
  // The vector versions use longer polynomials in place of tables.
  constexpr double extra_instructions = 1.25;
  after.scale_instructions(extra_instructions / lanes);
  return Advice{.evidence = fmt::format(
                    "{} spends {} of its time in {}, one number at a time.", where(row.loop, inner.line),
                    format_share(std::min(seconds / row.loop.thread_seconds, 1.0)), join_words(names, "and")),
                .change = fmt::format("Build this file with -O3 -ffast-math {}, so that it calls glibc's "
                                      "versions for {:g} at a time; their "
                                      "errors reach 4 units in the last place.",
                                      vector_flags(row), lanes),
                .speedup = speedup_of_core(row, inner, after)};
}

std::optional<Advice> advise_inlining(const Subject& row, const InnerLoop& inner) {
  if (inner.arithmetic == 0 || row.loop.callees.empty()) return std::nullopt;
  const InnerLoop inlined = optimised(inner);
  // Whatever else it does, such as integer arithmetic, may stay as it is.
  constexpr int instructions_per_call = 8;
  if (inner.instructions >
      inlined.instructions + inner.fixed_accesses + inner.arithmetic + instructions_per_call * inner.calls)
    return std::nullopt;
  Limits after = limits_of(row, inlined);
  const double lanes = inner.chain ? 1 : widening_of(row);
  after.scale_instructions(1 / lanes);
  constexpr int most_columns = 60;
  return Advice{.evidence = fmt::format(
                    "{} calls {} in each of its {} iterations, for {}.", where(row.loop, inner.line),
                    elide(printable(row.loop.callees.front().function), most_columns),
                    format_count(row.iterations_of(inner)), format_plural(inner.flops, "FLOP")),
                .change = fmt::format(
                    "Let the compiler inline it{}: define it in the same file or a header, without noinline, "
                    "or build with -flto.",
                    lanes > 1 ? fmt::format(" and vectorise the loop, with -O3 {}", vector_flags(row)) : ""),
                .speedup = speedup_of_part(inner, speedup_to(row, after))};
}

}  // namespace

std::optional<Advice> call_in_loop(const Subject& row) {
  const InnerLoop* inner = core_bound_loop(row);
  if (!inner || inner->calls == 0 || scalar_share_of(row.work()) < 0.9 || !could_use_vectors(row, *inner))
    return std::nullopt;
  return inner->unseen_calls > 0 ? advise_vector_math(row, *inner) : advise_inlining(row, *inner);
}

}  // namespace rafter::diagnose
