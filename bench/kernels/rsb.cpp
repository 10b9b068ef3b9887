#ifdef RAFTER_HAS_RSB
#include <rsb.h>
#endif

#include "kernels/peers.hpp"

namespace rafter::bench {

void add_rsb_multipliers([[maybe_unused]] const Matrix& a,
                         [[maybe_unused]] std::vector<Multiplier>& multipliers) {
#ifdef RAFTER_HAS_RSB
  static const rsb_err_t start_status = rsb_lib_init(RSB_NULL_INIT_OPTIONS);
  constexpr double one = 1, zero = 0;
  rsb_err_t status = start_status;
  rsb_mtx_t* matrix = rsb_mtx_alloc_from_csr_const(
      a.values().data(), a.row_starts().data(), a.columns().data(), static_cast<int>(a.nnz()),
      RSB_NUMERICAL_TYPE_DOUBLE, static_cast<int>(a.rows()), static_cast<int>(a.cols()), 1, 1,
      RSB_FLAG_DEFAULT_RSB_MATRIX_FLAGS, &status);
  if (matrix == nullptr) throw std::runtime_error("librsb failed with status " + std::to_string(status));
  // Its tuner tries other subdivisions, and keeps the fastest.
  constexpr int tuning_rounds = 3;
  rsb_tune_spmm(&matrix, nullptr, nullptr, tuning_rounds, 0.1, RSB_TRANSPOSITION_N, &one, nullptr, 1,
                RSB_FLAG_WANT_COLUMN_MAJOR_ORDER, nullptr, 0, &zero, nullptr, 0);
  multipliers.push_back({"librsb", [owner = std::shared_ptr<rsb_mtx_t>(matrix, rsb_mtx_free), alpha = one,
                                    beta = zero](const double* x, double* y) {
                           rsb_spmv(RSB_TRANSPOSITION_N, &alpha, owner.get(), x, 1, &beta, y, 1);
                         }});
#else
  report_missing("librsb", "install librsb-dev");
#endif
}

}  // namespace rafter::bench
