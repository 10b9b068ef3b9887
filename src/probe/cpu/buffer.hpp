#pragma once

#include <cstddef>
#include <memory>

namespace rafter::probe {

inline constexpr size_t kibibyte = 1024;
inline constexpr size_t mebibyte = 1024 * kibibyte;

// Fresh pages, huge ones where the system allows, that go back to the system with this object.
class Buffer {
 public:
  Buffer() = default;
  // Throws UserError if the system refuses.
  explicit Buffer(size_t bytes);

  // Call before `fill`. False if the system refuses.
  bool bind_to_node(int node);
  // Ordinary numbers, since some caches treat zeros specially. Unless bound, pages go to the caller's node.
  void fill();

  double* data() const { return data_; }
  size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<void> mapping_;
  double* data_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace rafter::probe
