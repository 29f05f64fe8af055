#pragma once

namespace shoal {

/// How many threads Shoal uses: what `set_threads` said, else `SHOAL_THREADS`, else every core.
/// The count never changes a result.
int threads();
void set_threads(int count);

}  // namespace shoal
