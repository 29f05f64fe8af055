#include <algorithm>

#include <arrow/compute/cast.h>
#include <arrow/table.h>

#include "core/column.h"
#include "core/errors.h"
#include "core/threads.h"
#include "io/json/guesses.h"
#include "io/json/parse.h"
#include "io/text.h"

namespace shoal::io {
namespace json {
namespace {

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
    const auto wider =
        inferred.ok() ? merged(known_.fields, without_timestamps((*inferred)->fields())) : std::nullopt;
    if (!wider) {
      objects.parse_or_fail(arrow::schema(widened(known_.fields)));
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
