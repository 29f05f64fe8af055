#pragma once

#include "shoal/cluster.h"
#include "shoal/custom.h"
#include "shoal/error.h"
#include "shoal/expr.h"
#include "shoal/file_options.h"
#include "shoal/functions.h"
#include "shoal/lazy.h"
#include "shoal/table.h"
#include "shoal/threads.h"
#include "shoal/watch.h"

namespace shoal {

/// A verb or a function, as the reference lists it.
struct Entry {
  std::string kind;  ///< "verb", "aggregate", "window" or "scalar".
  std::string name;
  std::string signature;
  std::string summary;
};
std::vector<Entry> catalog();

std::string version();

}  // namespace shoal
