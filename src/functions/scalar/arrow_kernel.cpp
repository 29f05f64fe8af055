#include "functions/scalar/arrow_kernel.h"

#include <arrow/array/array_nested.h>
#include <arrow/compute/exec.h>
#include <arrow/compute/function_options.h>

#include "core/column.h"
#include "functions/scalar/text_kernel.h"

namespace shoal {
namespace {

arrow::Result<Column> run(const ArrowCall& call, const Column& column) {
  ARROW_ASSIGN_OR_RAISE(const arrow::Datum result,
                        arrow::compute::CallFunction(call.function, {column}, call.options.get()));
  if (result.type()->id() != arrow::Type::STRUCT) return result.chunked_array();
  ARROW_ASSIGN_OR_RAISE(const auto fields, result.chunked_array()->Flatten());
  return fields[0];
}

// Arrow does not say which value it refused, so each is tried alone.
Column run_singly(const ArrowCall& call, const Column& column, const DataType& type) {
  std::vector<Column> results;
  for (int64_t row = 0; row < column->length(); ++row) {
    const auto result = run(call, column->Slice(row, 1));
    if (!result.ok() && call.strict)
      throw ValueFailure{static_cast<size_t>(row), show_value(column, row) + " " + call.complaint};
    results.push_back(result.ok() ? *result : null_column(type, 1));
  }
  return chain(results);
}

// The column is about to go away, so its values move into the room.
Values copy_out(const Column& column, Output room, TextRooms& rooms) {
  const Reader reader(column);
  const Values values = reader.read(0, reader.size(), room);
  if (reader.lane() == Lane::Text) {
    return write_block<Text>({&values, 1}, reader.size(), values.valid, rooms[room], room.as<Text>(),
                             [](TextWriter& out, size_t, Text text) { out.append(text); });
  }
  convert(storage_of(reader.lane()), values.data, storage_of(reader.lane()), room.data, reader.size());
  return {room.data, values.valid};
}

}  // namespace

Term call_arrow(const ArrowCall& call, Term argument, Nulls nulls) {
  use_arrow_compute();
  argument = decode(argument);
  const bool is_text = argument->type.is(Family::Text);
  const Type type = is_text ? Type(arrow::large_utf8()) : Type(argument->type.arrow, argument->type.levels);
  const auto trial = run(call, null_column(type.arrow, 1));
  if (trial.status().IsNotImplemented()) fail_query("A value of type {} {}", type.name(), call.complaint);
  if (!trial.ok()) fail_query("{}", trial.status().message());

  const DataType made = (*trial)->type();
  const Step step{fmt::format("{} {} {}", call.function, call.strict, call.options->ToString()),
                  is_text && Type(made).is(Family::Text) ? argument->type.arrow : made,
                  {argument},
                  call.strict ? nulls : Nulls::Possible};
  auto kernel = [=, rooms = std::make_shared<TextRooms>()](Inputs arguments, size_t count, Output room) {
    const Vector block(type.storage, count);
    block.write(0, count, arguments[0], storage_of(type.lane));
    const Column column = to_column(block, type);
    const auto result = run(call, column);
    return copy_out(result.ok() ? *result : run_singly(call, column, made), room, *rooms);
  };
  return row_step(step, kernel, {.can_fail = true, .makes_text = true});
}

}  // namespace shoal
