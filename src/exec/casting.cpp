#include "exec/casting.h"

#include <arrow/compute/cast.h>

#include "core/errors.h"
#include "exec/evaluation.h"
#include "functions/scalar/elementwise.h"

namespace shoal {
namespace {

DataType common_column_type(const DataType& a, const DataType& b) {
  if (a->Equals(*b) || b->id() == arrow::Type::NA) return a;
  if (a->id() == arrow::Type::NA) return b;
  const std::optional<Type> common = common_type(type_of_values(a), type_of_values(b));
  return common && !common->is(Family::Opaque) ? common->arrow : nullptr;
}

Term exact_float(Term integers) {
  if (width_of(integers->type.storage) < sizeof(Int)) return to_float(integers);
  auto compute = [](Float& result, Wide x) {
    const bool is_small = x > -kExactInFloat && x < kExactInFloat;
    result = is_small ? static_cast<Float>(static_cast<Int>(x)) : static_cast<Float>(x);
    return !is_small && static_cast<Wide>(result) != x;
  };
  return checked<Float, Wide>(
      {"exact float", arrow::float64(), {convert(integers, decimal_type(0))}}, compute, [](Wide x) {
        return fmt::format("A float cannot hold {} exactly. To round it, use float(..) first.", x);
      });
}

}  // namespace

Type type_of_values(const DataType& type) {
  if (type->id() == arrow::Type::DICTIONARY)
    return type_of_values(static_cast<const arrow::DictionaryType&>(*type).value_type());
  return computable(no_rows(type))->type();
}

Column convert_column(const Column& column, const DataType& type) {
  if (column->type()->Equals(*type)) return column;
  if (column->type()->id() == arrow::Type::NA) return null_column(type, column->length());
  const Frame frame({}, column->length());
  Evaluation evaluation(frame);
  const Term values = decode(evaluation.graph.input(column));
  const Term converted = Type(type).is(Family::Float) && values->type.is(Family::Integer)
                             ? exact_float(values)
                             : convert(values, type);
  return to_column(evaluation.vectors({converted}, Level::Row)[0], type);
}

Column stack(std::vector<Column> parts, std::string_view what) {
  DataType type = parts[0]->type();
  for (const Column& part : parts) {
    const DataType common = common_column_type(type, part->type());
    const Type a = type_of_values(type);
    const Type b = type_of_values(part->type());
    const bool rounds =
        common && Type(common).is(Family::Float) && (a.is(Family::Decimal) || b.is(Family::Decimal));
    if (!common || rounds)
      fail_query("{} would mix {} and {}. {}", what, a.name(), b.name(), cast_advice(a, b));
    type = common;
  }
  try {
    for (Column& part : parts) part = convert_column(part, type);
  } catch (const Error& error) {
    fail_data("{} would have to be {}. {}", what, Type(type).name(), error.what());
  }
  return chain(parts);
}

Frame conformed(const Frame& frame, const Frame& shape) {
  NamedColumns columns = shape.columns();
  for (NamedColumn& each : columns) {
    const Column& own = frame[each.name];
    const DataType& type = each.column->type();
    // Merging dictionaries may have widened their indices, or decoded them.
    if (type->id() == arrow::Type::DICTIONARY && own->type()->id() != arrow::Type::NA &&
        !own->type()->Equals(*type)) {
      use_arrow_compute();
      each.column = unwrap(arrow::compute::Cast(own, type)).chunked_array();
    } else {
      each.column = convert_column(own, type);
    }
  }
  return frame.with_columns(std::move(columns), shape.keys());
}

Frame end_to_end(const std::vector<Frame>& frames, const Frame& shape) {
  if (frames.size() <= 1) return frames.empty() ? shape : frames[0].grouped_by(shape.keys());
  auto stacked = [&](const auto& column_of) {
    std::vector<Column> parts;
    for (const Frame& frame : frames) {
      if (frame.rows() > 0 || parts.empty()) parts.push_back(column_of(frame));
    }
    return stack(std::move(parts), "A column");
  };
  NamedColumns columns = frames[0].columns();
  for (size_t index = 0; index < columns.size(); ++index)
    columns[index].column = stacked([&](const Frame& frame) { return frame.columns()[index].column; });
  size_t rows = 0;
  for (const Frame& frame : frames) rows += frame.rows();
  return Frame(std::move(columns), rows, shape.keys())
      .with_ordinals(frames[0].ordinals() ? stacked(std::mem_fn(&Frame::ordinals)) : nullptr);
}

}  // namespace shoal
