// All of the kernel library. Link the CMake target rafter::kernels; docs/kernels.md is its manual.
#pragma once

#include "rafter/array.hpp"
#include "rafter/cg.hpp"
#include "rafter/matrix_market.hpp"
#include "rafter/sparse.hpp"
#include "rafter/vectors.hpp"
#include "rafter/verify.hpp"
