// All of the kernel library. Link the CMake target rafter::kernels; docs/kernels.md is its manual.
#pragma once

#include "rafter/array.hpp"
#include "rafter/cg.hpp"
#include "rafter/dense.hpp"
#include "rafter/diffusion.hpp"
#include "rafter/fft.hpp"
#include "rafter/filter.hpp"
#include "rafter/lbmhd.hpp"
#include "rafter/matrix_market.hpp"
#include "rafter/matrix_view.hpp"
#include "rafter/nbody.hpp"
#include "rafter/sparse.hpp"
#include "rafter/transpose.hpp"
#include "rafter/vectors.hpp"
#include "rafter/verify.hpp"
