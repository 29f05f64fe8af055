// The verbs that only plans use. Their names have a space, to keep them apart from those of users.

#include <set>

#include "verbs/verb.h"

namespace shoal {
namespace {

// Names that the frame lacks are no error, and group columns always stay.
template <bool kKeepsNamed>
Frame prune(const VerbCall& call) {
  std::set<std::string_view> named;
  for (const Argument& argument : call.rest()) named.insert(argument.value.node().name);
  NamedColumns columns = call.frame.columns();
  std::erase_if(columns, [&](const NamedColumn& column) {
    return named.contains(column.name) != kKeepsNamed && !call.frame.is_key(column.name);
  });
  return call.frame.with_columns(std::move(columns), call.frame.keys());
}

Frame sorted_head(const VerbCall& call) {
  const std::vector<Expr> keys = call.rest_values();
  const bool nulls_first = call.choice("nulls", {"last", "first"}) == 1;
  const auto n = static_cast<size_t>(call.whole("n", 0));
  // With few rows to leave out, finding them costs more than sorting them.
  const Frame few =
      n < call.frame.rows() / 4 ? contenders_for_head(call.frame, keys[0], nulls_first, n) : call.frame;
  return sort_rows(few, keys, nulls_first).slice(0, std::min(n, few.rows()));
}

}  // namespace

void add_part_verbs(Verbs& verbs) {
  verbs.add("keep only(name..)", "", prune<true>);
  verbs.add("leave out(name..)", "", prune<false>);
  verbs.add("top-n sort(key.., nulls = \"last\", n)", "", sorted_head);
}

}  // namespace shoal
