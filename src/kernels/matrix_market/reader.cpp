#include "kernels/core/system.hpp"
#include "kernels/matrix_market/assembly.hpp"
#include "kernels/matrix_market/header.hpp"
#include "kernels/sparse/instances.hpp"

namespace rafter {
namespace kernels {
namespace {

// Whole lines of about equal length.
std::vector<std::string_view> split_lines(std::string_view text, size_t parts) {
  std::vector<std::string_view> pieces;
  for (; !text.empty(); --parts) {
    pieces.push_back(text.substr(0, text.find('\n', (text.size() - 1) / parts) + 1));
    text.remove_prefix(pieces.back().size());
  }
  return pieces;
}

// Memory grows with what the file really holds, not with what it declares. `line` is the last that was read,
// or that of the Fault.
template <class T, class Index>
std::vector<EntryPiece<T, Index>> read_entries(TextSource& source, const MatrixMarketHeader& header,
                                               uint64_t& line) {
  constexpr size_t piece_bytes = 4 << 20, most_threads = 32, usual_line_bytes = 32;
  const size_t threads = std::min(threads_for(header.entries * sizeof(T)), most_threads);
  const size_t chunk_bytes =
      std::min<uint64_t>(threads * piece_bytes, (header.entries + 4096) * usual_line_bytes);
  std::vector<EntryPiece<T, Index>> pieces;
  uint64_t left = header.entries;
  for (std::string_view text; !(text = source.next(chunk_bytes)).empty();) {
    const std::vector<std::string_view> texts = split_lines(text, threads);
    pieces.resize(pieces.size() + texts.size());
    const auto fresh = std::span(pieces).last(texts.size());
    on_threads(threads, [&](Part part) {
      for (auto [i, last] = part.of(texts.size(), 1); i < last; ++i) fresh[i].parse(texts[i], header, left);
    });
    for (size_t i = 0; i < texts.size(); ++i) {
      // Only now is it known how many came before it.
      if (fresh[i].entries().size() > left) fresh[i].parse(texts[i], header, left);
      left -= fresh[i].entries().size();
      line += fresh[i].good_lines() + fresh[i].fault().has_value();
      if (fresh[i].fault()) throw Fault(*fresh[i].fault());
    }
  }
  if (left == 0) return pieces;
  throw Fault{fmt::format("the file ends after {} of the {} entries that the size line calls for",
                          header.entries - left, header.entries),
              "if it is truncated, fetch or write it again; otherwise correct the size line"};
}

}  // namespace
}  // namespace kernels

struct MatrixMarketReader::State {
  explicit State(const std::filesystem::path& path) : source(path) {}

  template <class Step>
  auto with_place(const Step& step) {
    try {
      return step();
    } catch (const kernels::Fault& fault) {
      throw MatrixMarketError(source.path(), line, fault.cause, fault.remedy);
    }
  }

  kernels::TextSource source;
  MatrixMarketHeader header;
  uint64_t line = 0;
  uint64_t summed_entries = 0;
  bool may_be_doubled = false;
  bool is_read = false;
};

MatrixMarketReader::MatrixMarketReader(const std::filesystem::path& path)
    : state_(std::make_unique<State>(path)) {
  state_->header = state_->with_place([&] { return kernels::read_header(state_->source, state_->line); });
}

MatrixMarketReader::MatrixMarketReader(MatrixMarketReader&&) noexcept = default;
MatrixMarketReader::~MatrixMarketReader() = default;

const MatrixMarketHeader& MatrixMarketReader::header() const { return state_->header; }
bool MatrixMarketReader::may_be_doubled() const { return state_->may_be_doubled; }
uint64_t MatrixMarketReader::summed_entries() const { return state_->summed_entries; }

template <Scalar T, SparseIndex Index>
CsrMatrix<T, Index> MatrixMarketReader::read() {
  using kernels::Fault;
  if (state_->is_read) throw std::logic_error("MatrixMarketReader: a file can be read only once");
  return state_->with_place([&] {
    if (Real<T> && header().field == MatrixMarketHeader::Field::complex)
      throw Fault{"the matrix is complex", "read it as std::complex"};
    if (sizeof(Index) == 4 && header().needs_64_bit_indices())
      throw Fault{"the matrix is too large for 32-bit indices", "read it with 64-bit ones"};
    kernels::require_room_to_read(header(), sizeof(T), sizeof(Index));
    state_->is_read = true;
    kernels::Assembly<T, Index> assembly(
        header(), kernels::read_entries<T, Index>(state_->source, header(), state_->line));
    state_->summed_entries = assembly.summed_entries();
    state_->may_be_doubled = assembly.may_be_doubled();
    return assembly.take();
  });
}

template <Scalar T>
Array<T> read_matrix_market_vector(const std::filesystem::path& path) {
  MatrixMarketReader reader(path);
  const uint64_t rows = reader.header().rows, cols = reader.header().cols;
  if (rows != 1 && cols != 1)
    throw MatrixMarketError(path, 0, fmt::format("it is a matrix of {} by {}", rows, cols),
                            "give a vector, which has one column");
  if (static_cast<double>(rows * cols) * sizeof(T) > kernels::available_memory_bytes())
    throw MatrixMarketError(path, 0, fmt::format("a vector of {} does not fit in memory", rows * cols),
                            "check the size line");
  const auto a = reader.read<T, int64_t>();
  Array<T> vector(rows * cols);
  for (size_t row = 0; row < rows; ++row) {
    for (int64_t entry = a.row_starts()[row]; entry < a.row_starts()[row + 1]; ++entry)
      vector[row + a.columns()[entry]] = a.values()[entry];
  }
  return vector;
}

#define RAFTER_INSTANCE(T, Index) template CsrMatrix<T, Index> MatrixMarketReader::read();
RAFTER_FOR_ALL_MATRICES(RAFTER_INSTANCE)
#undef RAFTER_INSTANCE
#define RAFTER_INSTANCE(T) template Array<T> read_matrix_market_vector(const std::filesystem::path&);
RAFTER_FOR_SCALARS(RAFTER_INSTANCE)
#undef RAFTER_INSTANCE

}  // namespace rafter
