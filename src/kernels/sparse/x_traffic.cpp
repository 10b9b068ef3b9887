// Plays one thread's loads of x through the cache model, with the matrix and y streaming past as they would.
#include "cachesim/geometry.hpp"
#include "cachesim/hierarchy.hpp"
#include "kernels/sparse/matrix_summary.hpp"

namespace rafter::kernels {
namespace {

template <class Index>
class XReplay {
 public:
  XReplay(const Structure<Index>& a, const Windows& windows, XOrder order,
          std::span<const CacheGeometry> caches)
      : a_(a),
        windows_(windows),
        order_(order),
        caches_(caches, cachesim::Start::empty),
        thread_(caches_.add_thread()) {
    caches_.open_accounts(2);
  }

  // Whole windows with at least that many entries, or up to the last. Gives the next.
  size_t play(size_t window, double entries, bool is_tallied) {
    for (; window < windows_.size() && entries > 0; ++window) {
      const Range rows = windows_.rows_of(window);
      const auto columns =
          a_.columns.subspan(a_.row_starts[rows.first], a_.row_starts[rows.last] - a_.row_starts[rows.first]);
      play_window(columns, static_cast<double>(a_.row_starts[rows.first]), is_tallied ? tallied : ignored);
      entries -= static_cast<double>(columns.size());
      if (is_tallied) tallied_entries_ += static_cast<double>(columns.size());
    }
    return window;
  }

  double bytes_per_entry(size_t cache) {
    return static_cast<double>(caches_.accounts()[tallied][cache].read) / std::max(tallied_entries_, 1.0);
  }

 private:
  static constexpr cachesim::Account tallied = 0, ignored = 1;
  static constexpr uint64_t first_stream_line = uint64_t{1} << 40;

  void play_window(std::span<const Index> columns, double first_entry, cachesim::Account account) {
    lines_.clear();
    for (const size_t column : columns)
      lines_.push_back(1 + (column * a_.value_bytes >> caches_.line_shift()));
    if (order_ == XOrder::by_columns) std::ranges::sort(lines_);
    const double lines_per_entry = (a_.model.bytes_without_x() - a_.model.rows * a_.model.value_bytes) /
                                   a_.model.nnz / (1 << caches_.line_shift());
    double stream = first_entry * lines_per_entry;
    auto next_line = static_cast<uint64_t>(stream);
    for (const uint64_t line : lines_) {
      caches_.touch(thread_, line, false, account);
      for (stream += lines_per_entry; static_cast<double>(next_line) < stream; ++next_line)
        caches_.touch(thread_, first_stream_line + next_line, false, ignored);
    }
  }

  const Structure<Index>& a_;
  const Windows& windows_;
  XOrder order_;
  cachesim::Hierarchy caches_;
  int thread_;
  std::vector<uint64_t> lines_;
  double tallied_entries_ = 0;
};

}  // namespace

template <class Index>
XTraffic simulate_x(const Structure<Index>& a, const Windows& windows, XOrder order, const Machine& machine) {
  const std::vector<CacheGeometry> caches = cachesim::caches_of(machine);
  if (caches.empty() || a.columns.empty()) return {};
  XReplay<Index> replay(a, windows, order, caches);
  double cached_bytes = 0;
  for (const CacheGeometry& cache : caches) cached_bytes += static_cast<double>(cache.bytes);
  const double warming_entries = cached_bytes / (a.model.value_bytes + a.model.index_bytes);
  constexpr size_t stretches = 3;
  if (a.model.nnz <= 2 * stretches * warming_entries) {
    // The second product of many.
    replay.play(0, a.model.nnz, false);
    replay.play(0, a.model.nnz, true);
  } else {
    for (size_t stretch = 0; stretch < stretches; ++stretch)
      replay.play(replay.play(windows.of({stretch, stretches}).first, warming_entries, false),
                  warming_entries / 2, true);
  }
  XTraffic traffic;
  for (size_t cache = 0; cache < caches.size(); ++cache)
    traffic[cache + 1 == caches.size() ? Level::dram : caches[cache + 1].level] =
        replay.bytes_per_entry(cache) * a.model.nnz;
  return traffic;
}

template XTraffic simulate_x(const Structure<int32_t>&, const Windows&, XOrder, const Machine&);
template XTraffic simulate_x(const Structure<int64_t>&, const Windows&, XOrder, const Machine&);

}  // namespace rafter::kernels
