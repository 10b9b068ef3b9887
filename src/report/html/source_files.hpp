#pragma once

#include <ctime>
#include <map>
#include <string>
#include <vector>

#include "schema/profile.hpp"

namespace rafter::html {

// A row's lines, with a few around them.
struct Excerpt {
  int first_line = 1;
  std::vector<std::string> lines;  // UTF-8 without tabs, less the indentation that they share
  int first_marked = 0;
  int last_marked = 0;  // may lie beyond `lines`, for a long row
  std::string caveat;   // a sentence: why there are no lines, or why they may be the wrong ones
};

// Reads each source file once, as it is now.
class SourceFiles {
 public:
  Excerpt excerpt(const Loop& loop, const Profile& profile);

 private:
  struct File {
    std::string text;  // every line ends with \n
    std::time_t modified = 0;
    std::string failure;
  };
  static File read(const std::string& path);

  std::map<std::string, File> files_;
};

}  // namespace rafter::html
