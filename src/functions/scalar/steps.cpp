#include "functions/scalar/steps.h"

#include "core/column.h"
#include "core/errors.h"
#include "core/simd.h"
#include "core/threads.h"
#include "functions/scalar/operations.h"

namespace shoal {
namespace {

struct KeepText {
  Arena* arena;

  Values operator()(Inputs arguments, size_t count, Output room) const {
    const Values texts = arguments[0];
    for (size_t i = 0; i < count; ++i) room.as<Text>()[i] = texts.has(i) ? texts.as<Text>()[i] : Text();
    arena->keep_all({room.as<Text>(), count});
    return {room.data, texts.valid};
  }
};

struct LookUp {
  Values table;
  size_t size;
  size_t width;
  std::shared_ptr<const void> owner;

  Values operator()(Inputs arguments, size_t count, Output room) const {
    Index codes[kBlockRows];
    vectorized([count, last = size - 1, from = arguments[0].as<uint64_t>(), to = +codes] {
      for (size_t i = 0; i < count; ++i) to[i] = std::min<uint64_t>(from[i], last);
    });
    const Values found = gather(width, table, codes, count, room);
    return {found.data, both_valid(found.valid, arguments[0].valid, count, room.valid)};
  }
};

template <class Kernel>
const Kernel* kernel_of(Term term) {
  const auto* kernel = term->as<ScalarKernel>();
  return kernel ? kernel->target<Kernel>() : nullptr;
}

// The step as a table by level, if it has one argument that is so and the others are constants.
std::optional<Term> once_per_level(const Step& step, const ScalarKernel& kernel) {
  auto varies = [](Term term) { return term->level != Level::Constant; };
  if (std::ranges::count_if(step.arguments, varies) != 1) return std::nullopt;
  const Term coded = *std::ranges::find_if(step.arguments, varies);
  const auto* levels = kernel_of<LookUp>(coded);
  const Column codes = levels ? coded->graph->column_of(coded->arguments[0]) : nullptr;
  if (!codes || static_cast<size_t>(codes->length()) < levels->size) return std::nullopt;

  Step by_code{"per level " + step.name, step.type, coded->arguments};
  std::vector<Vector> repeated;
  for (const Term argument : step.arguments) {
    by_code.name += fmt::format(" {}", argument->id);
    const auto* constant = argument->as<Node::Constant>();
    repeated.push_back(constant ? constant->value.pick(Buffer<Index>(kBlockRows, 0)) : Vector());
  }
  const Vector table(step.type.lane, levels->size);
  try {
    parallel_ranges(levels->size, kBlockRows, [&](size_t begin, size_t end) {
      std::vector<Values> arguments;
      for (const Vector& constant : repeated)
        arguments.push_back(constant.size() > 0 ? constant.values()
                                                : levels->table.from(begin, levels->width));
      Bool valid[kBlockRows];
      table.write(begin, end - begin, kernel(arguments, end - begin, {table.at(begin), valid}),
                  table.storage());
    });
  } catch (const ValueFailure&) {
    return std::nullopt;  // only the rows can tell whether that level counts
  }
  if (table.values().valid) by_code.nulls = Nulls::Possible;
  return look_up(by_code, table.values(), table.size(),
                 std::make_shared<std::tuple<Vector, ScalarKernel, LookUp>>(table, kernel, *levels));
}

}  // namespace

Term borrowed(Term term) { return kernel_of<KeepText>(term) ? term->arguments[0] : term; }

Term look_up(Step step, Values table, size_t size, std::shared_ptr<const void> owner) {
  Graph& graph = *step.arguments[0]->graph;
  if (size == 0) return mask(graph.null(step.type), is_valid(step.arguments[0]));
  const LookUp kernel{table, size, width_of(step.type.lane), std::move(owner)};
  return graph.scalar(std::move(step), kernel);
}

Term row_step(Step step, const ScalarKernel& kernel, KernelTraits traits) {
  Graph& graph = *step.arguments[0]->graph;
  if (const std::optional<Term> constant = graph.fold(step, kernel)) return *constant;
  if (traits.null_gives_null) {
    if (const std::optional<Term> by_level = once_per_level(step, kernel)) return *by_level;
  }
  bool is_brief = traits.makes_text;
  for (Term& argument : step.arguments) {
    is_brief |= borrowed(argument) != argument;
    argument = borrowed(argument);
  }
  if (traits.can_fail) step.arguments[0] = mask(step.arguments[0], graph.guard);
  const Term term = graph.scalar(std::move(step), kernel);
  if (!is_brief || term->type.lane != Lane::Text) return term;
  return graph.scalar({"keep", term->type, {term}}, KeepText{&graph.arena()});
}

std::string show_value(Values value, const Type& type) {
  const Vector one(type.storage, 1);
  one.write(0, 1, value, storage_of(type.lane));
  return show_value(to_column(one, type), 0);
}

}  // namespace shoal
