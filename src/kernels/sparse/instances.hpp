// Lists of types, for explicit instantiations.
#pragma once

#include <complex>
#include <cstdint>

#define RAFTER_FOR_REAL_MATRICES(X) X(float, int32_t) X(float, int64_t) X(double, int32_t) X(double, int64_t)

#define RAFTER_FOR_ALL_MATRICES(X) \
  RAFTER_FOR_REAL_MATRICES(X)      \
  X(std::complex<float>, int32_t)  \
  X(std::complex<float>, int64_t) X(std::complex<double>, int32_t) X(std::complex<double>, int64_t)

#define RAFTER_FOR_SCALARS(X) X(float) X(double) X(std::complex<float>) X(std::complex<double>)
