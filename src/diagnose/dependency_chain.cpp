// A loop whose iterations each wait for the arithmetic of the one before.
#include <fmt/core.h>

#include "base/text.hpp"
#include "diagnose/core_changes.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {
namespace {

// Of a latency of 3 to 4 cycles, this many chains side by side leave none unused on one port.
constexpr int chains_side_by_side = 4;

std::string links_of(const Chain& chain) {
  std::vector<std::string> links;
  for (const auto& [count, noun] : {std::pair{chain.adds, "addition"},
                                    {chain.multiplies, "multiplication"},
                                    {chain.fmas, "FMA"},
                                    {chain.divisions, "division"},
                                    {chain.loads, "reload"}}) {
    if (count > 0) links.push_back(format_plural(count, noun));
  }
  return join_words(links, "and");
}

}  // namespace

std::optional<Advice> dependency_chain(const Subject& row) {
  const InnerLoop* inner = core_bound_loop(row);
  if (!inner || !inner->chain || inner->calls > 0) return std::nullopt;
  const Chain& chain = *inner->chain;
  Limits after = limits_of(row);
  if (chain.adds + chain.multiplies + chain.fmas + chain.divisions == 0 ||
      after.chain_seconds < after.core_seconds() || !explains_time(row, after.chain_seconds)) {
    return std::nullopt;
  }
  Advice advice{
      .evidence = fmt::format(
          "{} waits for its own last result: each iteration has {} in a row, for {} of its {} cycles.",
          where(row.loop, chain.line), links_of(chain), format_number(chain_cycles(chain, row)),
          format_number(
              std::max(inner->share * row.loop.seconds / row.seconds_of_cycles(row.iterations_of(*inner)),
                       chain_cycles(chain, row))))};
  const double scalar_share = scalar_share_of(row.work());
  const double lanes =
      static_cast<double>(widest_bits(row)) / element_bits(main_class_of(row.work()).precision);
  // Compilers vectorise the products of a sum and still add them one by one.
  const bool takes_directive =
      chain.is_reduction && scalar_share > 0.1 && lanes >= 2 && could_use_vectors(row, *inner);
  if (takes_directive) {
    const double chain_seconds = after.chain_seconds / lanes;
    after.scale_instructions(1 - scalar_share + scalar_share / lanes);
    after.chain_seconds = chain_seconds;
    advice.change = fmt::format(
        "Let it keep {:g} partial results in a vector, which changes the rounding: put {} before the loop, "
        "and build with -fopenmp-simd {}.",
        lanes, simd_directive(row, *inner), vector_flags(row));
  } else {
    after.chain_seconds /= chains_side_by_side;
    advice.change = chain.is_reduction ? fmt::format(
                                             "Keep {} times as many partial results, in local variables, and "
                                             "combine them after the loop, which changes the rounding.",
                                             chains_side_by_side)
                                       : fmt::format(
                                             "If it has independent recurrences to compute, such as those of "
                                             "an outer loop, advance {} of them in each iteration.",
                                             chains_side_by_side);
  }
  advice.speedup = speedup_of_core(row, *inner, after);
  // A rewrite is worth suggesting for more than a directive is, and one that may be impossible for more
  // still.
  if (!takes_directive && advice.speedup < (chain.is_reduction ? 1.4 : 2)) return std::nullopt;
  return advice;
}

}  // namespace rafter::diagnose
