#pragma once

#include <map>
#include <string>
#include <vector>

#include "schema/ranks.hpp"

namespace rafter::ranks {

// "rank 3", "ranks 0, 1 and 4-63". A long list ends in "and 12 more".
std::string ranks_label(std::vector<int> numbers);

// Whole sentences about the ranks that were lost or not profiled. Those in `finished` ended with status 0.
std::vector<std::string> notes_on_losses(const Ranks& ranks, const std::vector<int>& finished);

// The ranks' own notes. Those that differ only in their figures are kept once, and say whose they are.
class NoteSet {
 public:
  void add(int rank, const std::string& note);
  std::vector<std::string> sentences(int profiled_ranks) const;

 private:
  struct Kind {
    std::string note;  // the first of its kind
    std::vector<int> ranks;
    bool varies = false;
  };

  std::vector<Kind> kinds_;
  std::map<std::string, size_t> kind_by_words_;
};

}  // namespace rafter::ranks
