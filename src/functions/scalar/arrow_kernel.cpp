#include "functions/scalar/arrow_kernel.h"

#include <arrow/array/array_nested.h>
#include <arrow/compute/exec.h>
#include <arrow/compute/function_options.h>

#include "core/bits.h"
#include "core/column.h"
#include "core/threads.h"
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

// Gives `kernel` only the texts that need the call, side by side.
Values run_sifted(const ArrowCall& call, const ScalarKernel& kernel, Lane lane, Values texts, size_t count,
                  Output room) {
  // Where nearly all of the first few need it, sifting would cost more than it saves.
  const std::span all(texts.as<Text>(), count);
  const std::span probes = all.first(std::min<size_t>(count, 32));
  const Buffer<Bool> needed(count);
  call.sift(probes, needed.data());
  if (count_set(needed.data(), probes.size()) * 8 > probes.size() * 7)
    return kernel({&texts, 1}, count, room);
  call.sift(all, needed.data());
  const Buffer<Index> rows =
      positions_of(both_valid(needed.data(), texts.valid, count, needed.data()), count);
  const size_t found = rows.size();
  const Vector results(lane, found);
  try {
    const Buffer<Text> picked(found);
    gather(sizeof(Text), texts.data, rows.data(), found, picked.data());
    const Values sifted{picked.data()};
    if (found > 0) results.write(0, found, kernel({&sifted, 1}, found, room), results.storage());
  } catch (ValueFailure& failure) {
    failure.index = rows[failure.index];
    throw;
  }
  using enum ArrowCall::Otherwise;
  if (call.otherwise == Itself) {
    std::copy_n(texts.as<Text>(), count, room.as<Text>());
  } else {
    std::memset(room.data, 0, count * results.width());
  }
  scatter(results.width(), results.data(), rows.data(), found, room.data);
  if (call.otherwise != Null) return {room.data, texts.valid};
  std::fill_n(room.valid, count, 0);
  scatter(sizeof(Bool), results.valid(), rows.data(), found, room.valid);
  return {room.data, room.valid};
}

// Arrow compiles a pattern anew for each call, which takes as long as matching 300 texts. So a column is
// tested at once, in long stretches. The answers take little room.
Column test_column(const Reader& reader, const ScalarKernel& kernel) {
  const Vector answers(Lane::Bool, reader.size());
  parallel_ranges(reader.size(), 16 * tuning.block_rows, [&](size_t begin, size_t end) {
    Vector holder;
    const Values texts = reader.read_all(holder, begin, end);
    const Buffer<Bool> valid(end - begin);
    answers.write(begin, end - begin, kernel({&texts, 1}, end - begin, {answers.at(begin), valid.data()}),
                  answers.storage());
  });
  return to_column(answers, arrow::boolean());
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
  ScalarKernel kernel = [=, rooms = std::make_shared<TextRooms>()](Inputs arguments, size_t count,
                                                                   Output room) {
    const Vector block(type.storage, count);
    block.write(0, count, arguments[0], storage_of(type.lane));
    const Column column = to_column(block, type);
    const auto result = run(call, column);
    return copy_out(result.ok() ? *result : run_singly(call, column, made), room, *rooms);
  };
  if (call.sift) {
    kernel = [call, on_all = kernel, lane = step.type.lane](Inputs arguments, size_t count, Output room) {
      return run_sifted(call, on_all, lane, arguments[0], count, room);
    };
  }
  if (const auto* input = argument->as<Node::Input>(); input && call.otherwise == ArrowCall::Otherwise::False)
    return argument->graph->input(test_column(input->reader, kernel));
  return row_step(step, kernel, {.can_fail = true, .makes_text = true});
}

}  // namespace shoal
