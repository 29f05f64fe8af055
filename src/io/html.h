#pragma once

#include <string>
#include <vector>

#include <arrow/type_fwd.h>

#include "shoal/file_options.h"

namespace shoal::io {

/// What `to_text` shows, as a fragment of HTML in which no name or cell can act as markup.
std::string to_html(const arrow::Table& table, const std::vector<std::string>& group_keys,
                    const PrintOptions& options);

}  // namespace shoal::io
