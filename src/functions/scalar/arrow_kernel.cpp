#include "functions/scalar/arrow_kernel.h"

#include <arrow/compute/exec.h>
#include <arrow/compute/function_options.h>

#include "core/column.h"
#include "core/errors.h"
#include "functions/scalar/operations.h"

namespace shoal {
namespace {

// The column is about to go away, so its values move into the room and its text into the arena.
Values copy_out(const Column& column, Output room, Arena& arena) {
  const Reader reader(column);
  const Values values = reader.read(0, reader.size(), room);
  convert(storage_of(reader.lane()), values.data, storage_of(reader.lane()), room.data, reader.size());
  if (reader.lane() == Lane::Text) arena.keep_all({room.as<Text>(), reader.size()});
  return {room.data, values.valid};
}

}  // namespace

Term call_arrow(const std::string& function, Term argument,
                const std::shared_ptr<const arrow::compute::FunctionOptions>& options,
                const std::string& complaint) {
  use_arrow_compute();
  Graph& graph = *argument->graph;
  argument = decode(argument);
  const Type type = argument->type.is(Family::Text) ? Type(arrow::large_utf8())
                                                    : Type(argument->type.arrow, argument->type.levels);
  auto apply = [=](const Column& column) {
    return arrow::compute::CallFunction(function, {column}, options.get());
  };
  const auto trial = apply(null_column(type.arrow, 1));
  if (trial.status().IsNotImplemented()) fail_query("A value of type {} {}", type.name(), complaint);
  if (!trial.ok()) fail_query("{}", trial.status().message());

  const Step step{function + (options ? options->ToString() : ""), trial->type(), {argument}};
  return fallible(step, [=, &arena = graph.arena()](Inputs arguments, size_t count, Output room) {
    const Vector block(type.storage, count);
    block.write(0, count, arguments[0], storage_of(type.lane));
    const Column column = to_column(block, type);
    const auto result = apply(column);
    for (size_t i = 0; !result.ok() && i < count; ++i) {
      if (!apply(column->Slice(static_cast<int64_t>(i), 1)).ok())
        throw ValueFailure{i, show_value(column, i) + " " + complaint};
    }
    return copy_out(unwrap(result).chunked_array(), room, arena);
  });
}

}  // namespace shoal
