#include "base/error.hpp"
#include "rafter/model/layer_condition.hpp"
#include "report/curves.hpp"
#include "topics/machine_figures.hpp"

namespace rafter::topics {
namespace {

struct NamedCache {
  std::string name;
  double bytes = 0;
};

std::vector<NamedCache> caches_given(const Given& given, Answer& answer) {
  std::vector<NamedCache> caches;
  if (given.has("--caches")) {
    const std::vector<double> sizes = given.numbers("--caches");
    for (const double bytes : sizes)
      caches.push_back({sizes.size() > 1 ? with("L{}", caches.size() + 1) : "cache", bytes});
    return caches;
  }
  for (const MemoryLevel& level : given.machine().levels) {
    const uint64_t bytes = level.usable_bytes.value_or(level.reported_bytes.value_or(0));
    if (level.level != Level::dram && bytes > 0)
      caches.push_back({std::string(name_of(level.level)),
                        static_cast<double>(bytes) / std::max(level.sharing_threads, 1)});
  }
  if (caches.empty())
    throw UserError(fmt::format("the caches of '{}' are not known", given.machine().name), "give --caches");
  answer.use(given.machine(), "one thread's share of each cache");
  return caches;
}

json::Object stencil_in_cache(const Given& given, const model::StarStencil& stencil, double cache_bytes,
                              Answer& answer) {
  const double nx = given.number("--nx"), ny = given.maybe("--ny").value_or(nx),
               usable = given.number("--usable");
  const auto largest = [&](const std::string& name, int layers, double elements) {
    return answer.step(
        {"", name, "floor(cache * usable share / (layers * value))",
         with("floor({} B * {} / ({} * {} B))", cache_bytes, usable, layers, stencil.value_bytes),
         std::floor(elements), "elements"});
  };
  const double row = largest("Longest row", stencil.rows_spanned(), stencil.longest_row(cache_bytes, usable));
  std::optional<double> plane;
  if (stencil.dimensions == 3)
    plane = largest("Largest plane", stencil.planes_spanned(), stencil.largest_plane(cache_bytes, usable));
  const model::KeptLayers kept = stencil.kept(nx, ny, cache_bytes, usable);
  const bool holds = stencil.loads(kept) == 1;
  answer.say(with(nx <= row ? "Rows of {} elements fit." : "Rows of {} elements do not fit.", nx) +
             (plane ? with(holds ? " Planes of {} fit." : " Planes of {} do not fit.", nx * ny) : "") +
             (holds ? " The layer condition holds."
                    : " The layer condition fails: block the inner loops to the size above."));
  const double bytes = answer.step(
      {"", "Traffic below it", "(loads + moves for the store) * value",
       with("({} + {}) * {} B", stencil.loads(kept), stencil.moves_for_store(), stencil.value_bytes),
       stencil.bytes_per_update(kept), "B per update"});
  return {{"holds", holds}, {"bytes_per_update", bytes}, {"longest_row", row}, {"largest_plane", plane}};
}

void work_out_stencil(const Given& given, Answer& answer) {
  const model::StarStencil stencil{given.small("--dimensions"), given.small("--radius"),
                                   given.number("--value-bytes"), !given.has("--no-write-allocate")};
  const double nx = given.number("--nx"), ny = given.maybe("--ny").value_or(nx),
               usable = given.number("--usable");
  answer.step({"row_bytes", "Rows in use", "(2 radius * (dimensions - 1) + 1) * nx * value",
               with("{} * {} * {} B", stencil.rows_spanned(), nx, stencil.value_bytes),
               stencil.rows_spanned() * nx * stencil.value_bytes, "B"});
  if (stencil.dimensions == 3) {
    answer.step({"plane_bytes", "Planes in use", "(2 radius + 1) * nx * ny * value",
                 with("{} * {} * {} * {} B", stencil.planes_spanned(), nx, ny, stencil.value_bytes),
                 stencil.planes_spanned() * nx * ny * stencil.value_bytes, "B"});
  }
  json::List levels;
  json::Object last;
  std::vector<report::Curve> curves;
  for (const NamedCache& cache : caches_given(given, answer)) {
    answer.heading("In " + cache.name);
    last = stencil_in_cache(given, stencil, cache.bytes, answer);
    json::Object level{{"name", cache.name}, {"cache_bytes", cache.bytes}};
    json::append(level, last);
    levels.emplace_back(level);
    curves.push_back(report::sampled("below " + cache.name, 1, std::max(nx, cache.bytes), [&](double n) {
      return stencil.bytes_per_update(stencil.kept(n, n * ny / nx, cache.bytes, usable));
    }));
  }
  for (const json::Member& member : last) answer.field(member.key, member.value);
  answer.field("caches", levels);
  answer.draw(report::curves_figure(curves, "Row length nx, for a grid of this shape", "Bytes per update"));
}

}  // namespace

Topic stencil_topic() {
  return {"stencil",
          "Layer conditions, and the largest block that fits",
          "--nx 20000 --caches 1.25MB",
          {number_flag("--dimensions", whole_numbers("2 or 3", 2, 3), "Of the grid", "2"),
           number_flag("--radius", whole_numbers("a whole number from 1 to 1000", 1, 1000),
                       "Of a star stencil", "1"),
           number_flag("--nx", count, "Elements in a row, which is contiguous"),
           number_flag("--ny", count, "Rows in a plane; by default as many"),
           value_bytes_flag(),
           list_flag("--caches", size, "From L1 on; by default each of the machine's"),
           number_flag("--usable", positive_share, "Of the cache, for the layers", "0.5"),
           {"--no-write-allocate", "Stores bypass the caches"},
           machine_flag()},
          work_out_stencil};
}

}  // namespace rafter::topics
