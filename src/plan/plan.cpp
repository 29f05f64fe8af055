#include "plan/plan.h"

#include <arrow/util/key_value_metadata.h>

#include "exec/trace.h"
#include "plan/rewrites.h"
#include "shoal/file_options.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

// A reader may have left a note on a column that it had to keep as text.
Blame with_reading_note(const Blame& blame, const Frame& frame) {
  std::string message = blame.error.what();
  any_node(blame.culprit, [&](const Expr& part) {
    const NamedColumn* column = part.node().kind == Syntax::Name ? frame.find(part.node().name) : nullptr;
    if (!column || !column->metadata || !column->metadata->Contains(kWhyTextKey)) return false;
    message += "\n" + unwrap(column->metadata->Get(kWhyTextKey));
    return true;
  });
  return {blame.culprit, Error(blame.error.kind(), message)};
}

class Runner {
 public:
  /// A rehearsal runs on no rows, to find the mistakes in a pipeline before any work is spent on it.
  Runner(const Frame& input, const Frames& tables, bool rehearses)
      : input_(input), tables_(tables), rehearses_(rehearses) {}

  /// What ends a rehearsal: the columns from here on depend on the data.
  struct Unforeseeable {};

  Frame run(std::span<const Expr> steps) const {
    const bool names_table = !steps.empty() && is_name(steps[0]);
    Frame frame = prepared(names_table ? named(steps[0]) : input_);
    for (const Expr& step : steps.subspan(names_table ? 1 : 0)) {
      frame = prepared(apply(step, frame));
      if (rehearses_ && is_call(step, "pivot_wider")) throw Unforeseeable();
    }
    return frame;
  }

 private:
  // The error of a verb in a bracketed pipeline, which the verb around it must not quote again.
  struct Quoted {
    Error error;
  };

  Frame prepared(const Frame& frame) const {
    if (!rehearses_) return frame;
    NamedColumns columns = frame.columns();
    for (NamedColumn& each : columns) each.column = no_rows(each.column->type());
    return {std::move(columns), 0, frame.keys()};
  }

  const Frame& named(const Expr& expr) const {
    const std::string& name = expanded(expr).node().name;
    if (const auto found = tables_.find(name); found != tables_.end()) return found->second;
    if (name == "input") return input_;
    Names known = {"input"};
    for (const auto& entry : tables_) known.push_back(entry.first);
    const std::string hint = did_you_mean(name, known);
    fail_query(
        "No table is named {0:?}.{1}", name,
        hint.empty() ? fmt::format(" Pass it as query(.., {0}=table), or with -t {0}=FILE.", name) : hint);
  }

  Frame table(const Expr& expr) const {
    const Expr::Node& node = expanded(expr).node();
    if (node.kind != Syntax::Pipe) {
      return blaming(expr, [&] {
        if (node.kind != Syntax::Name)
          fail_query("This must be a table's name, or a pipeline in brackets that starts from one.");
        return prepared(named(expr));
      });
    }
    std::vector<Expr> steps;
    for (const Argument& step : node.arguments) steps.push_back(step.value);
    const size_t start = trace ? trace->size() : 0;
    try {
      Frame result = run(steps);
      for (size_t line = start; trace && line < trace->size(); line = trace->find('\n', line) + 1)
        trace->insert(line, "    ");
      return result;
    } catch (const Error& error) {
      throw Quoted{error};
    }
  }

  Frame apply(const Expr& step, const Frame& frame) const {
    if (step.node().kind != Syntax::Call) fail_query("{} is not a call of a verb.", step.text());
    const Verb& verb = Verbs::instance().find(step.node().name);
    if (trace) *trace += step.text() + "\n";
    try {
      return blaming(step, [&] {
        Binder constants;
        return verb.apply({{constants, verb.signature, step.node().arguments},
                           frame,
                           std::bind_front(&Runner::table, this)});
      });
    } catch (const Blame& blame) {
      throw quote(step, with_reading_note(blame, frame));
    } catch (const Quoted& inner) {
      throw Error(inner.error);
    }
  }

  const Frame& input_;
  const Frames& tables_;
  bool rehearses_;
};

void rehearse(std::span<const Expr> steps, const Frame& input, const Frames& tables) {
  const Override silent(trace, nullptr);
  try {
    Runner(input, tables, true).run(steps);
  } catch (const Runner::Unforeseeable&) {  // NOLINT(bugprone-empty-catch): the rest is checked as it runs
  }
}

// Below this, the work is over sooner than a rehearsal would be.
bool is_tiny(const Frame& frame) { return frame.rows() <= 4 * kBlockRows; }

}  // namespace

Frame Plan::run(const Frame& input, const Frames& tables) const {
  if (is_tiny(input) && tables.empty()) return Runner(input, tables, false).run(steps_);
  rehearse(steps_, input, tables);
  NamedColumns needed = input.columns();
  std::erase_if(needed, [&](const NamedColumn& column) {
    return !input.is_key(column.name) && !needs_column(column.name);
  });
  return Runner(input.with_columns(std::move(needed), input.keys()), tables, false)
      .run(sort_summaries_late(steps_));
}

std::string Plan::explain(const Frame& input, const Frames& tables) const {
  std::string text;
  const Override tracing(trace, &text);
  run(input, tables);
  return text;
}

bool Plan::needs_column(const std::string& name) const { return may_need_column(steps_, name); }

}  // namespace shoal
