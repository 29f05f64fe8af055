#include "exec/groups.h"

#include "core/errors.h"
#include "exec/context.h"

namespace shoal {

GroupingPtr Groups::get(const Keys& keys, bool needs_spans) {
  const std::lock_guard lock(mutex_);
  GroupingPtr& wanted = needs_spans ? for_spans_ : for_states_;
  const GroupingPtr& other = needs_spans ? for_states_ : for_spans_;
  if (!wanted && other &&
      (suits_both_uses(*other) || (needs_spans && other->strategy() == Strategy::Partition)))
    wanted = other;
  const bool reused = wanted != nullptr;
  if (!reused)
    wanted = group_rows(inherited_ ? std::vector{inherited_()} : keys(), rows_, {needs_spans, clustered_});
  note([&] {
    return fmt::format("{}{}: {}", counted(static_cast<int64_t>(wanted->groups()), "group"),
                       reused       ? ", reused"
                       : inherited_ ? ", reused from before the rows changed"
                                    : "",
                       wanted->describe());
  });
  return wanted;
}

}  // namespace shoal
