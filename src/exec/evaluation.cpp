#include "exec/evaluation.h"

#include "core/bits.h"
#include "core/errors.h"
#include "exec/column_writer.h"
#include "exec/context.h"
#include "exec/runner.h"
#include "functions/aggregate/reducer.h"
#include "functions/scalar/steps.h"

namespace shoal {
namespace {

[[noreturn]] void report(const StepFailure& failure, const Frame& frame) {
  std::string place = failure.step->level == Level::Row && !sees_part
                          ? fmt::format("row {}", fmt::group_digits(failure.row))
                          : "";
  if (!frame.keys().empty())
    place += (place.empty() ? "group " : ", group ") + frame.show_row(frame.keys(), failure.row);
  const Error error(Error::Kind::Data,
                    place.empty() ? failure.message : fmt::format("In {}: {}", place, failure.message));
  if (failure.step->origin) throw Blame{*failure.step->origin, error};
  throw Error(error);
}

// An ungrouped table is one group even without rows. In a rehearsal its values stand for none of the data, so
// they must not fail, as `count(x) // n()` would.
std::vector<Vector> only_nulls(const Program& program, const Grouping& grouping) {
  const size_t size = program.level == Level::Row ? grouping.rows() : grouping.groups();
  std::vector<Vector> outputs;
  for (const Term term : program.outputs) {
    const Vector& nulls = outputs.emplace_back(term->type.storage, size);
    std::fill_n(nulls.data<char>(), size * nulls.width(), 0);
    if (size > 0) std::fill_n(nulls.valid(), size, 0);
  }
  return outputs;
}

}  // namespace

Evaluation::Evaluation(const Frame& frame, Level level)
    : Binder(frame.rows() == 0 && frame.keys().empty()), frame_(frame), level_(level), regrouped_(frame) {
  is_ungrouped = frame.keys().empty();
}

void Evaluation::define(const std::string& name, Term term) {
  defined_[name] = term;
  forget_bound();
}

Term Evaluation::lookup(const std::string& name) {
  const bool summarizes = level_ == Level::Group;
  // So that summarize(x = sum(x), m = mean(x)) means what it says.
  const bool means_input = summarizes && in_aggregate && frame_.find(name);
  if (const auto found = defined_.find(name); found != defined_.end() && !means_input) return found->second;
  const Term column = graph.input(frame_[name]);
  return summarizes && !in_aggregate && frame_.is_key(name) ? KeptRows{graph}.first(column) : column;
}

Term Evaluation::over(const Expr& expr, const Arguments& keys) {
  const Override as_rows(in_aggregate, true);
  const Term guard = graph.guard;
  const Override unguarded(graph.guard, nullptr);
  NamedColumns added;
  any_node(expr, [&](const Expr& part) {
    const std::string& name = part.node().name;
    if (part.node().kind == Syntax::Name && defined_.contains(name))
      added.push_back({name, column(lookup(name))});
    return false;
  });
  Names key_names;
  for (const Argument& key : keys) {
    for (const Expr& item : items_of(key.value)) {
      key_names.push_back(name_of(item));
      added.push_back({key_names.back(), column(bind(item))});
    }
  }
  regrouped_ = regrouped_.with_columns(frame_.with(added).columns(), key_names);
  Evaluation inner(regrouped_);
  if (guard) inner.graph.guard = inner.graph.input(column(guard));
  const Term term = inner.bind(expr);
  if (!key_names.empty() || term->level == Level::Row) return graph.input(inner.column(term));
  const Column one = inner.columns({term}, Level::Group)[0];
  if (Type(one->type()).is(Family::Opaque)) return graph.input(take(one, {Buffer<Index>(frame_.rows(), 0)}));
  return graph.per_row(only_value(one));
}

std::vector<Vector> Evaluation::vectors(const Terms& terms, Level level) {
  std::vector<Vector> results = arranged_vectors(terms, level);
  for (Vector& result : results)
    result = level == Level::Row ? latest_->restore_rows(result) : latest_->restore_groups(result);
  return results;
}

template <class Run>
auto Evaluation::execute(const Program& program, Run run) {
  if (program.uses_groups) grouping_ = frame_.grouping(program.uses_spans);
  note([&] {
    return fmt::format("{} {} over the rows", program.passes.size(),
                       program.passes.size() == 1 ? "pass" : "passes");
  });
  try {
    latest_ = program.uses_groups ? grouping_ : group_rows({}, frame_.rows());
    return run(program, *latest_);
  } catch (const StepFailure& failure) {
    report(failure, frame_);
  }
}

std::vector<Vector> Evaluation::arranged_vectors(const Terms& terms, Level level) {
  return execute(Program(terms, level), rehearsing && frame_.rows() == 0 ? only_nulls : run);
}

std::vector<Column> Evaluation::computed_columns(const Terms& terms, Level level) {
  if (level == Level::Row && std::ranges::all_of(terms, ColumnWriter::can_write, &Node::type)) {
    Terms brief;
    std::ranges::transform(terms, std::back_inserter(brief), borrowed);
    if (const Program program(brief, level); !program.uses_groups) return execute(program, run_to_columns);
  }
  std::vector<Vector> found = vectors(terms, level);
  std::vector<Column> results;
  for (size_t index = 0; index < terms.size(); ++index)
    results.push_back(to_column(std::exchange(found[index], {}), terms[index]->type));
  return results;
}

std::vector<Column> Evaluation::columns(const Terms& terms, Level level) {
  std::vector<Column> results;
  Terms computed;
  for (const Term term : terms) {
    results.push_back(level == Level::Row ? graph.column_of(term) : nullptr);
    if (!results.back()) computed.push_back(term);
  }
  if (computed.empty() && level == Level::Row) return results;
  const std::vector<Column> found = computed_columns(computed, level);
  for (size_t index = 0, next = 0; index < terms.size(); ++index) {
    if (!results[index]) results[index] = found[next++];
  }
  return results;
}

RowMask Evaluation::rows_where(Term keep) {
  return RowMask(Reader(computed_columns({keep ? keep : graph.constant(Bool{1})}, Level::Row)[0]));
}

}  // namespace shoal
