#include <fmt/compile.h>
#include <zlib.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "kernels/sparse/instances.hpp"
#include "rafter/matrix_market.hpp"

namespace rafter {
namespace {

// Gzip's members may follow each other, so a large text is packed a piece at a time.
std::string gzipped(std::string_view text) {
  constexpr size_t piece_bytes = 64 << 20;
  constexpr int gzip_window_bits = 16 + MAX_WBITS, memory_level = 8;
  std::string packed;
  for (size_t first = 0; first < text.size(); first += piece_bytes) {
    const std::string_view piece = text.substr(first, piece_bytes);
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data())),
                    .avail_in = static_cast<uInt>(piece.size())};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
    stream.avail_out = deflateBound(&stream, piece.size());
    packed.resize(packed.size() + stream.avail_out);
    stream.next_out = reinterpret_cast<Bytef*>(packed.data() + packed.size() - stream.avail_out);
    deflate(&stream, Z_FINISH);
    packed.resize(packed.size() - stream.avail_out);
  }
  return packed;
}

void save_text(const std::filesystem::path& path, const std::string& text) {
  try {
    path.extension() == ".gz" ? replace_file(path, gzipped(text)) : replace_file(path, text);
  } catch (const UserError& error) {
    throw MatrixMarketError(path, 0, error.cause(), error.remedy());
  }
}

template <class T>
std::string banner_for(const char* layout) {
  return fmt::format("%%MatrixMarket matrix {} {} general\n", layout, Real<T> ? "real" : "complex");
}

template <class T>
void append_value(std::string& text, T value) {
  if constexpr (Real<T>) {
    fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}\n"), value);
  } else {
    fmt::format_to(std::back_inserter(text), FMT_COMPILE("{} {}\n"), value.real(), value.imag());
  }
}

}  // namespace

template <Scalar T, SparseIndex Index>
void write_matrix_market(const std::filesystem::path& path, const CsrView<T, Index>& a) {
  std::string text = banner_for<T>("coordinate") + fmt::format("{} {} {}\n", a.rows(), a.cols(), a.nnz());
  for (size_t row = 0; row < a.rows(); ++row) {
    for (Index entry = a.row_starts()[row]; entry < a.row_starts()[row + 1]; ++entry) {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{} {} "), row + 1,
                     int64_t{a.columns()[entry]} + 1);
      append_value(text, a.values()[entry]);
    }
  }
  save_text(path, text);
}

template <Scalar T>
void write_matrix_market_vector(const std::filesystem::path& path, std::span<const T> vector) {
  std::string text = banner_for<T>("array") + fmt::format("{} 1\n", vector.size());
  for (const T value : vector) append_value(text, value);
  save_text(path, text);
}

#define RAFTER_INSTANCE(T, Index) \
  template void write_matrix_market(const std::filesystem::path&, const CsrView<T, Index>&);
RAFTER_FOR_ALL_MATRICES(RAFTER_INSTANCE)
#undef RAFTER_INSTANCE
#define RAFTER_INSTANCE(T) \
  template void write_matrix_market_vector(const std::filesystem::path&, std::span<const T>);
RAFTER_FOR_SCALARS(RAFTER_INSTANCE)
#undef RAFTER_INSTANCE

}  // namespace rafter
