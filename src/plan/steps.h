#pragma once

#include <set>

#include "exec/frame.h"
#include "expr/node.h"

namespace shoal {

// What can be told about a step from its text.

bool is_any_call(const Expr& expr, std::initializer_list<std::string_view> names);
inline bool is_join(const Expr& step) { return is_any_call(step, {"join", "update"}); }
inline bool is_pruning(const Expr& step) { return is_any_call(step, {"keep only", "leave out"}); }
bool calls(const Expr& expr, std::initializer_list<std::string_view> functions);

/// Whether it has no aggregate or window.
bool looks_at_one_row(const Expr& expr);
/// Whether what a step makes of each row depends on no other row, and keeps their order.
bool is_row_local(const Expr& step);

/// Whether it is a join whose result for each left row, and whose errors, depend on no other left row.
bool joins_each_row_alone(const Expr& step);

/// The columns that an expression may read.
std::set<std::string> names_in(const Expr& expr);

/// A step's argument by its parameter's name, or its default, or null if the verb has no such parameter.
Expr argument_of(const Expr& step, std::string_view parameter);
/// The arguments that its `..` parameter takes.
Arguments rest_of(const Expr& step);
// The values of constant arguments, in a step that has been rehearsed.
std::string text_of(const Expr& step, std::string_view parameter);
Int whole_of(const Expr& step, std::string_view parameter);
bool flag_of(const Expr& step, std::string_view parameter);
/// The step with another value for a parameter.
Expr with_argument(const Expr& step, const std::string& parameter, const Expr& value);

Arguments cols(const Names& names);

/// Starts a step in `explain`.
void trace_step(const Expr& step);
/// Shifts what `explain` has written since this position to the right.
void indent_trace(size_t start);

}  // namespace shoal
