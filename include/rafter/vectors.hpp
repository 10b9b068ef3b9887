#pragma once

#include <span>

namespace rafter {

// Each throws std::invalid_argument if the sizes differ, or if x and y overlap without being the same.

// y = a x + y. As in BLAS, x is not read if a is 0.
void axpy(float a, std::span<const float> x, std::span<float> y);
void axpy(double a, std::span<const double> x, std::span<double> y);

// y = a x + b y. An operand whose factor is 0 is not read.
void axpby(float a, std::span<const float> x, float b, std::span<float> y);
void axpby(double a, std::span<const double> x, double b, std::span<double> y);

// x and y may overlap. The last bits depend on the number of threads and on the instruction set.
float dot(std::span<const float> x, std::span<const float> y);
double dot(std::span<const double> x, std::span<const double> y);

}  // namespace rafter
