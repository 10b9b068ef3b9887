#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace rafter::kernels {

// The diagonals or blocks that some rows touch, in order. It is fastest for sorted rows that resemble each
// other.
class KeySet {
 public:
  const std::vector<int64_t>& keys() const { return keys_; }
  size_t size() const { return keys_.size(); }
  void clear() { keys_.clear(); }

  // Where the key is or would be. `near` is where the one before it was.
  size_t place_of(int64_t key, size_t near) const {
    if (near < size() && keys_[near] == key) return near;
    if (near + 1 < size() && keys_[near + 1] == key) return near + 1;
    return std::ranges::lower_bound(keys_, key) - keys_.begin();
  }

  template <class Items, class KeyOf>
  void add(const Items& items, const KeyOf& key_of) {
    size_t place = 0;
    for (const auto item : items) {
      const int64_t key = key_of(item);
      place = place_of(key, place);
      if ((place == size() || keys_[place] != key) && (missing_.empty() || missing_.back() != key))
        missing_.push_back(key);
    }
    if (missing_.empty()) return;
    keys_.insert(keys_.end(), missing_.begin(), missing_.end());
    missing_.clear();
    if (!std::ranges::is_sorted(keys_)) std::ranges::sort(keys_);
    keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
  }

 private:
  std::vector<int64_t> keys_;
  std::vector<int64_t> missing_;
};

}  // namespace rafter::kernels
