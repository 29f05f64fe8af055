#pragma once

#include "core/ipc.h"
#include "plan/plan.h"

namespace shoal {

/// Rows that one task leaves for another: in memory, on disk or on a worker, for as long as a copy lives.
struct Parcel {
  class Place {
   public:
    virtual ~Place() = default;
    virtual Frame load() const = 0;
  };

  std::shared_ptr<const Place> place;
  size_t rows = 0;
  double bytes = 0;
};

/// Parcels end to end.
struct Parcels final : Source {
  Parcels(std::vector<Parcel> all, Frame shape) : parcels(std::move(all)), like(std::move(shape)) {}

  Frame shape() const override { return like; }
  Frame read() const override;

  std::vector<Parcel> parcels;
  Frame like;
};

double bytes_of(const Frame& frame);
double bytes_of(std::span<const Parcel> parcels);

/// The columns and the ordinals as an Arrow stream, and back.
Bytes packed(const Frame& frame);
Frame unpacked(const Bytes& bytes);

}  // namespace shoal
