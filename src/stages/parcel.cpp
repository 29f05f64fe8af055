#include "stages/parcel.h"

#include "core/threads.h"
#include "exec/casting.h"

namespace shoal {

Frame Parcels::read() const {
  std::vector<Frame> frames(parcels.size(), Frame({}, 0));
  parallel_for(parcels.size(), [&](size_t index) { frames[index] = parcels[index].place->load(); });
  return end_to_end(frames, like);
}

double bytes_of(const Frame& frame) {
  return (bytes_per_row(frame) + (frame.ordinals() ? sizeof(Int) : 0)) * static_cast<double>(frame.rows());
}

double bytes_of(std::span<const Parcel> parcels) {
  double bytes = 0;
  for (const Parcel& parcel : parcels) bytes += parcel.bytes;
  return bytes;
}

}  // namespace shoal
