#include <algorithm>

#include <arrow/compute/cast.h>
#include <arrow/table.h>

#include "core/column.h"
#include "core/errors.h"
#include "core/threads.h"
#include "io/json/parse.h"
#include "io/text.h"

namespace shoal::io {
namespace json {
namespace {

using Field = std::shared_ptr<arrow::Field>;
using Fields = arrow::FieldVector;

// The fields with `change` applied to each type that has no children. It may drop one by giving null.
Fields with_leaves(const Fields& fields, const std::function<DataType(const DataType&, bool in_list)>& change,
                   bool in_list = false) {
  Fields result;
  for (const Field& field : fields) {
    const arrow::Type::type id = field->type()->id();
    const Fields children = with_leaves(field->type()->fields(), change, id == arrow::Type::LIST);
    const DataType type = id == arrow::Type::STRUCT ? arrow::struct_(children)
                          : id != arrow::Type::LIST ? change(field->type(), in_list)
                          : children.empty()        ? nullptr
                                                    : arrow::list(children.front());
    if (type) result.push_back(field->WithType(type));
  }
  return result;
}

// Arrow takes text that looks like a date for a timestamp, and drops its zone.
DataType without_timestamp(const DataType& type, bool /*in_list*/) {
  return type->id() == arrow::Type::TIMESTAMP ? arrow::utf8() : type;
}

// Arrow miscounts the nulls that a list starts with, unless it is given a type.
DataType with_typed_items(const DataType& type, bool in_list) {
  return in_list && type->id() == arrow::Type::NA ? arrow::utf8() : type;
}

// With this, only what no wider type would take is an error.
DataType widest(const DataType& type, bool /*in_list*/) {
  if (type->id() == arrow::Type::NA) return nullptr;
  return type->id() == arrow::Type::INT64 ? arrow::float64() : type;
}

// Fields that take the values of both, if there are any.
std::optional<Fields> merged(Fields fields, const Fields& others) {
  std::map<std::string, size_t> index_of;
  for (const Field& field : fields) index_of.emplace(field->name(), index_of.size());
  for (const Field& other : others) {
    const size_t index = index_of.emplace(other->name(), index_of.size()).first->second;
    if (index == fields.size()) fields.push_back(other);
    Field& field = fields[index];
    const arrow::Type::type own = field->type()->id();
    const arrow::Type::type theirs = other->type()->id();
    if (own == arrow::Type::NA || (own == arrow::Type::INT64 && theirs == arrow::Type::DOUBLE)) {
      field = other;
    } else if (own == theirs && arrow::is_nested(own)) {
      const auto children = merged(field->type()->fields(), other->type()->fields());
      if (!children) return std::nullopt;
      field = field->WithType(own == arrow::Type::LIST ? arrow::list(children->front())
                                                       : arrow::struct_(*children));
    } else if (own != theirs && theirs != arrow::Type::NA &&
               (own != arrow::Type::DOUBLE || theirs != arrow::Type::INT64)) {
      return std::nullopt;
    }
  }
  return fields;
}

// What is tried in turn for a column in which floats round an integer. The last one gives up.
const std::vector<DataType>& exact_types() {
  static const std::vector<DataType> types = {
      nullptr, arrow::uint64(), arrow::decimal128(arrow::Decimal128Type::kMaxPrecision, 0), nullptr};
  return types;
}

// JSON has no dates, so a column of ISO dates or times is taken for one.
const std::vector<DataType>& types_of_text() {
  using arrow::TimeUnit;
  static const std::vector<DataType> types = {arrow::date32(),
                                              arrow::timestamp(TimeUnit::MICRO),
                                              arrow::timestamp(TimeUnit::MICRO, "UTC"),
                                              arrow::timestamp(TimeUnit::NANO),
                                              arrow::timestamp(TimeUnit::NANO, "UTC"),
                                              arrow::utf8()};
  return types;
}

// What the rows so far have shown.
struct Guesses {
  Fields fields;                         // as JSON itself tells them apart
  std::map<std::string, uint8_t> exact;  // the first of `exact_types` that no row has refuted
  std::map<std::string, uint8_t> text;   // the same for `types_of_text`

  static uint8_t step(const std::map<std::string, uint8_t>& steps, const std::string& column) {
    const auto found = steps.find(column);
    return found == steps.end() ? 0 : found->second;
  }

  std::shared_ptr<arrow::Schema> to_parse() const {
    Fields parsed = with_leaves(fields, with_typed_items);
    for (Field& field : parsed) {
      if (const DataType& type = exact_types()[step(exact, field->name())]) field = field->WithType(type);
    }
    return arrow::schema(parsed);
  }

  std::shared_ptr<arrow::Schema> schema() const {
    Fields result = to_parse()->fields();
    for (Field& field : result) {
      if (field->type()->id() == arrow::Type::STRING)
        field = field->WithType(types_of_text()[step(text, field->name())]);
    }
    return arrow::schema(result);
  }
};

class JsonLinesReader final : public FormatReader {
 public:
  JsonLinesReader(const std::vector<Input*>& inputs, const ReadOptions& options)
      : inputs_(inputs), options_(options) {}

  TablePointer start() override {
    const Range beginning{0, 0, kBeginningBytes};
    std::optional<Names> all;
    const TablePointer table = read_blocks({&beginning, 1}, all);
    return inputs_.size() == 1 && inputs_.front()->open().text().size() <= kBeginningBytes ? table : nullptr;
  }

  std::shared_ptr<arrow::Schema> schema() override { return known_.schema(); }

  // A value and its name take about as much text as the value takes memory.
  std::vector<Extent> extents(const Names& /*columns*/) override {
    std::vector<Extent> result;
    for (size_t file = 0; file < inputs_.size(); ++file) {
      const size_t bytes = inputs_[file]->open().text().size();
      result.push_back({{file, 0, bytes}, static_cast<double>(bytes)});
    }
    return result;
  }

  TablePointer read(std::span<const Range> ranges, const Names& columns) override {
    return read_blocks(ranges, columns);
  }

  std::string guesses() const override {
    return Encoder()(arrow::schema(known_.fields), known_.exact, known_.text).bytes;
  }

  void adopt(std::string_view guesses, std::string_view /*findings*/) override {
    Guesses other;
    std::shared_ptr<arrow::Schema> schema;
    Decoder{guesses}(schema, other.exact, other.text);
    // If they clash, the next reading of those rows tells where.
    known_.fields = merged(known_.fields, schema->fields()).value_or(known_.fields);
    for (const auto& [column, step] : other.exact)
      known_.exact[column] = std::max(known_.exact[column], step);
    for (const auto& [column, step] : other.text) known_.text[column] = std::max(known_.text[column], step);
  }

  Names warnings(const Names& columns, bool /*saw_all_rows*/) override {
    Names messages;
    for (const std::string& column : columns) {
      if (Guesses::step(known_.exact, column) + 1U < exact_types().size()) continue;
      messages.push_back(fmt::format("{}: Column {} holds numbers too long to be exact, which are rounded.",
                                     name_of(inputs_), excerpt(column)));
    }
    return messages;
  }

 private:
  // Blocks are read at once while the guesses fit. The first that they do not fit revises them alone.
  TablePointer read_blocks(std::span<const Range> ranges, const std::optional<Names>& columns) {
    use_arrow_compute();
    std::vector<uint64_t> sizes(inputs_.size());
    for (const Range& range : ranges) sizes[range.file] = inputs_[range.file]->open().text().size();
    const std::vector<Range> blocks = cut_into_blocks(ranges, sizes);
    std::vector<TablePointer> tables(blocks.size());
    std::vector<std::string> read_with(blocks.size());
    for (bool is_done = false; !is_done;) {
      is_done = true;
      for (size_t first = 0; first < blocks.size();) {
        const std::string current = guesses();
        const size_t count = std::min<size_t>(blocks.size() - first, size_t{4} * threads());
        parallel_for(count, [&](size_t task) {
          const size_t block = first + task;
          if (read_with[block] == current) return;
          Guesses copy = known_;
          tables[block] = with_objects(
              blocks[block], [&](const Objects& objects) { return attempt(objects, copy, columns); });
          read_with[block] = tables[block] ? current : "";
        });
        const size_t end = first + count;
        while (first < end && tables[first]) ++first;
        if (first == end) continue;
        tables[first] =
            with_objects(blocks[first], [&](const Objects& objects) { return revise(objects, columns); });
        read_with[first++] = guesses();
        is_done = false;
      }
    }
    const auto schema = known_.schema();
    return concatenated(tables, columns ? select_fields(*schema, *columns) : schema);
  }

  TablePointer with_objects(const Range& block,
                            const std::function<TablePointer(const Objects&)>& use) const {
    const Source source = inputs_[block.file]->open();
    const size_t begin = object_start(source.text(), block.begin);
    const std::string_view text = source.text().substr(begin, object_start(source.text(), block.end) - begin);
    TablePointer table = use(Objects(source, text));
    source.release(text);
    return table;
  }

  // The rows, or null if they refute a guess. If that was one about dates or long integers, it is advanced.
  TablePointer attempt(const Objects& objects, Guesses& guess, const std::optional<Names>& columns) const {
    const auto schema = guess.to_parse();
    const auto parsed = objects.parse(schema);
    if (!parsed.ok() || !(*parsed)->schema()->Equals(*schema)) return nullptr;
    bool is_refuted = false;
    Fields fields;
    arrow::ChunkedArrayVector values;
    for (const int index : field_indices(*schema, columns.value_or(schema->field_names()))) {
      const std::string& name = schema->field(index)->name();
      if (!is_wanted(name, options_)) continue;
      Column column = (*parsed)->column(index);
      if (!guess.exact.contains(name) && objects.has_rounded_integer(*column)) {
        guess.exact[name] = 1;
        return nullptr;
      }
      if (column->type()->id() == arrow::Type::STRING) {
        const uint8_t first = Guesses::step(guess.text, name);
        uint8_t step = first;
        column = as_first_type_that_fits(column, step);
        if (step != first) {
          guess.text[name] = step;
          is_refuted = true;
        }
      }
      fields.push_back(arrow::field(name, column->type()));
      values.push_back(column);
    }
    return is_refuted ? nullptr : arrow::Table::Make(arrow::schema(fields), values, (*parsed)->num_rows());
  }

  static Column as_first_type_that_fits(const Column& text, uint8_t& step) {
    for (;; ++step) {
      // The first row spares ordinary text a cast of the whole column.
      if (!arrow::compute::Cast(text->Slice(0, 1), types_of_text()[step]).ok()) continue;
      if (const auto cast = arrow::compute::Cast(text, types_of_text()[step]); cast.ok())
        return cast->chunked_array();
    }
  }

  TablePointer revise(const Objects& objects, const std::optional<Names>& columns) {
    const auto inferred = objects.parse(arrow::schema({}));
    const auto wider = inferred.ok()
                           ? merged(known_.fields, with_leaves((*inferred)->fields(), without_timestamp))
                           : std::nullopt;
    if (!wider) {
      objects.parse_or_fail(arrow::schema(with_leaves(known_.fields, widest)));
      objects.parse_or_fail(known_.to_parse());
    }
    known_.fields = wider.value_or(known_.fields);
    while (true) {
      const std::string before = guesses();
      for (auto& [name, step] : known_.exact) {
        while (exact_types()[step] &&
               !objects.parse(Guesses{known_.fields, {{name, step}}, {}}.to_parse()).ok())
          ++step;
      }
      if (TablePointer table = attempt(objects, known_, columns)) return table;
      if (guesses() != before) continue;
      objects.parse_or_fail(known_.to_parse());
      fail_data("Cannot read {}: No type fits all values of a column.", name_of(inputs_));
    }
  }

  std::vector<Input*> inputs_;
  const ReadOptions& options_;
  Guesses known_;
};

}  // namespace
}  // namespace json

std::unique_ptr<FormatReader> json_lines_reader(const std::vector<Input*>& inputs,
                                                const ReadOptions& options) {
  return std::make_unique<json::JsonLinesReader>(inputs, options);
}

}  // namespace shoal::io
