#pragma once

#include "kernels/matrix_market/source.hpp"
#include "rafter/matrix_market.hpp"

namespace rafter::kernels {

// Reads up to the size line, whose number `line` then is. Throws Fault, with `line` where it lies.
MatrixMarketHeader read_header(TextSource& source, uint64_t& line);

// Throws Fault if reading would take more memory than there is.
void require_room_to_read(const MatrixMarketHeader& header, size_t value_bytes, size_t index_bytes);

}  // namespace rafter::kernels
