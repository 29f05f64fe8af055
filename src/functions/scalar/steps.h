#pragma once

#include <map>
#include <mutex>

#include "graph/graph.h"

namespace shoal {

// How row-by-row steps enter the graph. Two economies apply to all of them:
// - A step on a dictionary's values runs once for each level.
// - Text that a kernel makes lasts for one block. A further step keeps a copy for those who need it longer,
//   and drops out of the program if all its users are row-by-row steps.

struct KernelTraits {
  /// Though not on a null. It then sees nulls wherever its branch is not taken.
  bool can_fail = false;
  /// Whether its text lies in TextRooms.
  bool makes_text = false;
  bool null_gives_null = true;
};

Term row_step(Step step, const ScalarKernel& kernel, KernelTraits traits = {});

/// The same values, for a user who is done with each block's text before the next.
Term borrowed(Term term);

/// The entry of `table` for each code. `owner` keeps the table alive.
Term look_up(Step step, Values table, size_t size, std::shared_ptr<const void> owner);

/// Bytes for the text of one kernel's results. They last until the kernel is next given the same room.
class TextRooms {
 public:
  Buffer<char>& operator[](Output room) {
    const std::lock_guard lock(mutex_);
    return bytes_[room.data];
  }

 private:
  std::mutex mutex_;
  std::map<const void*, Buffer<char>> bytes_;
};

/// One value, as messages show it.
std::string show_value(Values value, const Type& type);

}  // namespace shoal
