#pragma once

#include "core/ipc.h"
#include "io/scan.h"
#include "shoal/error.h"
#include "stages/executor.h"

namespace shoal {

// What a cluster's caller and its workers tell each other.

using Scans = std::vector<std::shared_ptr<io::Scan>>;
using Places = std::vector<std::shared_ptr<const Parcel::Place>>;

/// A task, with the scans and the parcels that its plan uses.
struct Order {
  Task task;
  /// If set, the rows are written here instead of being left in parcels.
  std::optional<Destination> destination;
  Scans scans;
  Places places;
};

/// Fills in the order's scans and places.
std::string encode(Order& order);
Order decode_order(std::string_view bytes, Places places);

struct Report {
  /// Its parcels have no place yet.
  Outcome outcome;
  std::optional<Error> error;
  bool is_revised = false;
  /// What the worker now knows about each of the order's scans.
  std::vector<std::string> scans;
};

std::string encode(const Report& report);
Report decode_report(std::string_view bytes);

}  // namespace shoal
