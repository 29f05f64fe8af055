#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/csv/records.h"
#include "io/format.h"
#include "io/source.h"

namespace shoal::io::csv {

/// Where a delimited file's table is, and how it is punctuated.
struct Layout {
  Dialect dialect;
  std::vector<std::string> names;  ///< One for each cell of a row, all different.
  size_t named = 0;                ///< The columns from here on have no name in the file.
  size_t body = 0;                 ///< Where the text below the header starts.
  bool points_may_group = false;   ///< Whether 1.234 is in doubt.
  std::vector<double> cell_bytes;  ///< The mean size of each column's first cells.
  std::vector<std::string> warnings;
};

/// Works out from the first records whatever the options leave open.
Layout find_layout(const Source& source, Format format, const ReadOptions& options);

}  // namespace shoal::io::csv
