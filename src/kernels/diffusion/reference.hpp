#pragma once

#include "kernels/diffusion/sweeps.hpp"
#include "rafter/array.hpp"

namespace rafter::kernels::reference {

template <class T>
void diffuse(Rows<T> u, const Diffusion& diffusion) {
  Array<T> values(u.count * u.width);
  Rows<T> current = u, spare{values.data(), u.count, u.width, u.width};
  for (size_t step = 0; step < diffusion.steps; ++step)
    step_by_sweeps(current, spare, diffusion, update_by_rows<T>);
  for (size_t row = 0; current.data != u.data && row < u.count; ++row)
    std::copy_n(current[row], u.width, u[row]);
}

}  // namespace rafter::kernels::reference
