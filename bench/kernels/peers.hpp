#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <vector>

#include "frame/figure.hpp"
#include "rafter/sparse.hpp"

namespace rafter::bench {

using Matrix = CsrView<double, int32_t>;

struct Multiplier {
  std::string name;
  std::function<void(const double* x, double* y)> multiply;  // y = A x
};

// Each adds its ways to multiply, or says that it is missing.
void add_native_multipliers(const Matrix& a, std::vector<Multiplier>& multipliers);
void add_mkl_multipliers(const Matrix& a, std::vector<Multiplier>& multipliers);
void add_rsb_multipliers(const Matrix& a, std::vector<Multiplier>& multipliers);

// Runs that many iterations from x = 0.
using Iterator = std::function<void(std::span<const double> b, std::span<double> x, int iterations)>;
Iterator separate_loops_cg(size_t edge);
Iterator eigen_cg(const Matrix& a);  // empty if Eigen is missing

void compare_spmv();
void compare_cg();
void compare_vectors();
void compare_reading();
// Prints the seconds that reading takes.
void time_reading(const std::string& path);

void report(const std::string& name, const std::string& peer, const std::string& unit, Comparison measured,
            Goal goal);
void report_missing(const std::string& peer, const std::string& remedy);

// Of this process, such as "VmRSS:".
double status_bytes(const std::string& key);

// Each job's rate in each round: `amount` over its seconds.
std::vector<std::vector<double>> rates_in_turns(const std::vector<std::function<void()>>& jobs, double amount,
                                                int rounds = 11);

template <class Function>
Function* function_in(void* library, const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(address);
}

}  // namespace rafter::bench
