#pragma once

#include <array>

#include "stages/parcel.h"

namespace shoal {

/// Keeps parcels in files that have no name, so that no other user can open them and nothing is left behind
/// however the process ends. A parcel's space is used again once it is dropped.
class Spill {
 public:
  explicit Spill(std::string directory) : directory_(std::move(directory)) {}

  /// Threads may call it at once.
  std::shared_ptr<const Parcel::Place> keep(const Frame& frame);

 private:
  class File;
  class Stored;

  std::string directory_;
  std::mutex mutex_;
  size_t turn_ = 0;
  // Writes to one file wait for each other.
  std::array<std::shared_ptr<File>, 8> files_;
};

}  // namespace shoal
