#include "kernels/sparse/formats/formats.hpp"
#include "kernels/sparse/instances.hpp"

namespace rafter::kernels {
namespace {

template <class T, class Index>
class CsrFormat : public Format<T> {
 public:
  template <class GivenIndex>
  CsrFormat(const CsrView<T, GivenIndex>& a, bool copies) : Format<T>({a.row_starts(), {}}) {
    this->facts_ = {SpmvFormat::csr, "CSR", a.cols(),
                    (a.rows() + 1 + a.nnz()) * sizeof(Index) + a.nnz() * sizeof(T), a.nnz()};
    if constexpr (std::same_as<Index, GivenIndex>)
      arrays_ = {a.row_starts().data(), 0, a.columns().data(), a.values().data()};
    if (copies) copy(a);
  }

  void sum_rows(const SparseLoops<T>& loops, size_t window, const T* x, T* sums) const override {
    const Range rows = this->windows().rows_of(window);
    std::get<std::same_as<Index, int64_t>>(loops.csr)(
        {arrays_.starts + rows.first, rows.size(), arrays_.columns, arrays_.values}, x, sums);
  }

 private:
  template <class GivenIndex>
  void copy(const CsrView<T, GivenIndex>& a) {
    starts_ = Array<Index>::unplaced(a.rows() + 1);
    columns_ = Array<Index>::unplaced(a.nnz());
    values_ = Array<T>::unplaced(a.nnz());
    arrays_ = {starts_.data(), 0, columns_.data(), values_.data()};
    this->windows().share_out([&](Range windows) {
      for (size_t window = windows.first; window < windows.last; ++window) {
        const Range rows = this->windows().rows_of(window), entries = entries_of(a, rows);
        std::copy_n(a.row_starts().data() + rows.first + 1, rows.size(), starts_.data() + rows.first + 1);
        std::copy_n(a.columns().data() + entries.first, entries.size(), columns_.data() + entries.first);
        std::copy_n(a.values().data() + entries.first, entries.size(), values_.data() + entries.first);
      }
    });
  }

  CsrRows<T, Index> arrays_{};
  Array<Index> starts_;
  Array<Index> columns_;
  Array<T> values_;
};

}  // namespace

template <class T, class Index>
FormatPointer<T> borrow_csr(const CsrView<T, Index>& a) {
  return std::make_unique<CsrFormat<T, Index>>(a, false);
}

template <class T, class Index>
Candidate<T> inspect_csr(const CsrView<T, Index>& a) {
  if (std::max(a.cols(), a.nnz()) > INT32_MAX)
    return {static_cast<double>(a.bytes()), [a] { return std::make_unique<CsrFormat<T, Index>>(a, true); }};
  return {static_cast<double>((a.rows() + 1 + a.nnz()) * sizeof(int32_t) + a.nnz() * sizeof(T)),
          [a] { return std::make_unique<CsrFormat<T, int32_t>>(a, true); }};
}

#define RAFTER_INSTANCE(T, Index)                                 \
  template FormatPointer<T> borrow_csr(const CsrView<T, Index>&); \
  template Candidate<T> inspect_csr(const CsrView<T, Index>&);
RAFTER_FOR_ALL_MATRICES(RAFTER_INSTANCE)
#undef RAFTER_INSTANCE

}  // namespace rafter::kernels
