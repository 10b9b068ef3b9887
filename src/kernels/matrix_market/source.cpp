#include "kernels/matrix_market/source.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "rafter/matrix_market.hpp"

namespace rafter {

MatrixMarketError::MatrixMarketError(const std::filesystem::path& path, uint64_t line,
                                     const std::string& cause, const std::string& remedy)
    : std::runtime_error(printable(fmt::format("{}{}: {}; {}", path.string(),
                                               line == 0 ? "" : fmt::format(":{}", line), cause, remedy))),
      line_(line) {}

namespace kernels {
namespace {

constexpr size_t longest_line_bytes = 1 << 20;
constexpr size_t largest_utf16_bytes = 256 << 20;

}  // namespace

TextSource::TextSource(const std::filesystem::path& path)
    : path_(path),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_)
    throw MatrixMarketError(path, 0, std::strerror(errno),
                            errno == EACCES ? "check its permissions" : "check the path");
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    throw MatrixMarketError(path, 0, "it is a folder", "name the .mtx file inside it");
  gzbuffer(file_.get(), 1 << 17);
}

void TextSource::read_more(size_t bytes) {
  const size_t old_size = buffer_.size();
  buffer_.resize(old_size + bytes);
  const int count = gzread(file_.get(), buffer_.data() + old_size, bytes);
  buffer_.resize(old_size + std::max(count, 0));
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) throw Fault{std::strerror(errno), "check the file"};
  if (error != Z_OK)
    throw Fault{fmt::format("its gzip data {} here or further on",
                            error == Z_BUF_ERROR ? "is cut short" : "is damaged"),
                "fetch or pack it again"};
  has_ended_ = static_cast<size_t>(count) < bytes;
  if (ends_lines_with_cr_) std::replace(buffer_.begin() + old_size, buffer_.end(), '\r', '\n');
}

void TextSource::decode_start() {
  constexpr size_t tar_mark_offset = 257;
  if (buffer_.size() > tar_mark_offset && buffer_.compare(tar_mark_offset, 5, "ustar") == 0)
    throw Fault{"it is a tar archive", "unpack it with 'tar xf', and name the .mtx file inside"};
  // ASCII in UTF-16 has a zero in every other byte.
  const auto start = std::string_view(buffer_).substr(0, 64);
  const bool is_utf16 =
      std::ranges::count(start, '\0') > std::ssize(start) / 3 && start.find('%') != std::string_view::npos;
  while (is_utf16 && !has_ended_) {
    if (buffer_.size() > largest_utf16_bytes)
      throw Fault{"it is in UTF-16 and larger than 256 MiB", "save it as UTF-8"};
    read_more(longest_line_bytes);
  }
  if (is_utf16 || buffer_.starts_with("\xef\xbb\xbf")) buffer_ = to_utf8(buffer_);
  ends_lines_with_cr_ = buffer_.find('\n') == std::string::npos && std::ranges::count(buffer_, '\r') > 1;
  if (ends_lines_with_cr_) std::ranges::replace(buffer_, '\r', '\n');
}

std::string_view TextSource::next(size_t bytes) {
  buffer_.erase(0, std::exchange(given_, 0));
  while (given_ == 0) {
    if (!has_ended_) read_more(bytes);
    if (!std::exchange(has_begun_, true)) decode_start();
    if (has_ended_ && buffer_.empty()) break;
    if (has_ended_ && buffer_.back() != '\n') buffer_ += '\n';
    given_ = buffer_.rfind('\n') + 1;
    if (given_ == 0 && buffer_.size() > longest_line_bytes)
      throw Fault{"the line is longer than 1 MiB",
                  "check that this is a Matrix Market file, with one entry a line"};
  }
  return {buffer_.data(), given_};
}

}  // namespace kernels
}  // namespace rafter
