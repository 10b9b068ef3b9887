#pragma once

#include <zlib.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace rafter::kernels {

// What is wrong with a file, before its name and the line are known.
struct Fault {
  std::string cause;
  std::string remedy;
};

// A text file in runs of whole lines, whatever its compression, encoding and line ends.
class TextSource {
 public:
  // Throws MatrixMarketError.
  explicit TextSource(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }

  // About that many bytes of lines, each of which ends with '\n'; none at the end. They last until the next
  // call. Throws Fault.
  std::string_view next(size_t bytes);
  // The end of what `next` gave will come again.
  void put_back(std::string_view rest) { given_ -= rest.size(); }

 private:
  void read_more(size_t bytes);
  void decode_start();

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  size_t given_ = 0;
  bool has_begun_ = false;
  bool has_ended_ = false;
  bool ends_lines_with_cr_ = false;
};

}  // namespace rafter::kernels
