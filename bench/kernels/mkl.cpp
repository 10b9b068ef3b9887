// MKL is loaded at run time, so that nothing of it is needed to build.
#include <filesystem>

#include "kernels/peers.hpp"

// Some versions of MKL ask this, and keep their best code from other makers' processors.
extern "C" int mkl_serv_intel_cpu_true() { return 1; }

namespace rafter::bench {
namespace {

void* load_mkl() {
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(RAFTER_PYTHON_PEERS "/lib", ignored)) {
    if (file.path().filename().string().starts_with("libmkl_rt.so"))
      return dlopen(file.path().c_str(), RTLD_NOW | RTLD_GLOBAL);
  }
  return dlopen("libmkl_rt.so", RTLD_NOW | RTLD_GLOBAL);
}

void require_success(int status) {
  if (status != 0) throw std::runtime_error("MKL failed with status " + std::to_string(status));
}

// The values of mkl_spblas.h.
constexpr int not_transposed = 10, aggressive_memory = 81;
struct MklDescription {
  int type = 20;  // general
  int mode = 42;
  int diagonal = 50;
};

}  // namespace

void* mkl() {
  static void* const library = load_mkl();
  if (library == nullptr) report_missing("MKL", "./dev bench installs it from PyPI, on x86-64");
  return library;
}

void add_mkl_multipliers(const Matrix& a, std::vector<Multiplier>& multipliers) {
  if (mkl() == nullptr) return;
  const auto create =
      function_in<int(void**, int, int, int, const int*, const int*, const int*, const double*)>(
          mkl(), "mkl_sparse_d_create_csr");
  const auto multiply = function_in<int(int, double, void*, MklDescription, const double*, double, double*)>(
      mkl(), "mkl_sparse_d_mv");
  for (const bool inspects : {false, true}) {
    void* handle = nullptr;
    require_success(create(&handle, 0, static_cast<int>(a.rows()), static_cast<int>(a.cols()),
                           a.row_starts().data(), a.row_starts().data() + 1, a.columns().data(),
                           a.values().data()));
    const std::shared_ptr<void> owner(handle, function_in<int(void*)>(mkl(), "mkl_sparse_destroy"));
    if (inspects) {
      constexpr int expected_calls = 100'000;
      require_success(function_in<int(void*, int, MklDescription, int)>(mkl(), "mkl_sparse_set_mv_hint")(
          handle, not_transposed, {}, expected_calls));
      require_success(
          function_in<int(void*, int)>(mkl(), "mkl_sparse_set_memory_hint")(handle, aggressive_memory));
      require_success(function_in<int(void*)>(mkl(), "mkl_sparse_optimize")(handle));
    }
    multipliers.push_back(
        {inspects ? "MKL, inspector-executor" : "MKL", [owner, multiply](const double* x, double* y) {
           require_success(multiply(not_transposed, 1, owner.get(), {}, x, 0, y));
         }});
  }
}

}  // namespace rafter::bench
