#include <algorithm>
#include <atomic>
#include <deque>

#include <arrow/array/array_base.h>
#include <arrow/compute/cast.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/ranges.h>

#include "core/errors.h"
#include "core/threads.h"
#include "io/csv/layout.h"
#include "io/csv/readings.h"
#include "io/csv/values.h"
#include "io/readers_writers.h"
#include "io/text.h"

namespace shoal::io {
namespace csv {
namespace {

constexpr size_t kBlockBytes = 1 << 20;

struct File {
  const Source* source;
  Layout layout;
  std::vector<int> positions;  // of the columns that are read
};

// Whole records of one file, which one task reads.
struct Block {
  const File* file;
  std::string_view text;
  int64_t rows = -1;  // until it has been read
  const char* first_empty_row = nullptr;
};

// A block's part of a column.
struct Piece {
  std::shared_ptr<arrow::Array> values;
  size_t reading = 0;
  bool has_missing_word = false;
};

struct Column {
  std::string name;
  std::shared_ptr<const Readings> readings;
  std::shared_ptr<arrow::DataType> forced_type;
  bool unnamed = false;
  std::atomic<size_t> reading = 0;  // the first that no block has refuted
  std::vector<Piece> pieces = {};

  const Reading& chosen() const { return (*readings)[reading]; }
  bool is_settled(size_t block) const { return pieces[block].values && pieces[block].reading == reading; }
};

// Thrown where a block that was cut at a line break turns out to end inside a quoted cell.
struct CutInsideQuotes {};

class Reader {
 public:
  Reader(std::span<const Source> sources, const ReadOptions& options) : options_(options) {
    for (const Source& source : sources) files_.push_back({&source, find_layout(source, options), {}});
  }

  std::shared_ptr<arrow::Table> read() {
    read_columns(std::ranges::any_of(files_, [](const File& file) { return file.layout.points_may_group; }));
    // Beside decimal commas, 1.234 is in doubt.
    auto uses = [&](char mark) {
      return std::ranges::any_of(columns_,
                                 [&](const Column& column) { return column.chosen().decimal == mark; });
    };
    if (uses(',') && uses('.')) read_columns(/*points_may_group=*/true);

    arrow::FieldVector fields;
    arrow::ChunkedArrayVector arrays;
    for (const Column& column : columns_) {
      const auto values = values_of(column);
      // A delimiter at the end of each line makes no column.
      if (column.unnamed && values->null_count() == values->length()) continue;
      fields.push_back(field_of(column, *values));
      arrays.push_back(values);
    }
    warn_of_missing_words();
    warn_of_empty_rows();
    int64_t rows = 0;
    for (const Block& block : blocks_) rows += block.rows;
    return arrow::Table::Make(arrow::schema(fields), arrays, rows);
  }

 private:
  void read_columns(bool points_may_group) {
    choose_columns(points_may_group);
    // Following the quotes through a file takes one thread, so it is done only where that proves needed.
    try {
      read_blocks(/*follow_quotes=*/false);
    } catch (const CutInsideQuotes&) {
      read_blocks(/*follow_quotes=*/true);
    }
  }

  void choose_columns(bool points_may_group) {
    columns_.clear();
    const File& first = files_.front();
    check_named_columns(*first.source, first.layout.names, options_);
    const auto any_type = std::make_shared<const Readings>(readings_for_any_type(options_, points_may_group));
    for (size_t position = 0; position < first.layout.names.size(); ++position) {
      const std::string& name = first.layout.names[position];
      const auto forced = options_.types.find(name);
      const auto type = forced == options_.types.end() ? nullptr : type_named(forced->second);
      if (!is_wanted(name, options_)) continue;
      Column& column = columns_.emplace_back();
      column.name = name;
      column.readings =
          type ? std::make_shared<const Readings>(readings_for(type, options_, points_may_group)) : any_type;
      column.forced_type = type;
      column.unnamed = position >= first.layout.named;
    }
    for (File& file : files_) {
      check_same_columns(*first.source, first.layout.names, *file.source, file.layout.names);
      std::map<std::string_view, int> position_of;
      for (const std::string& name : file.layout.names) position_of.emplace(name, position_of.size());
      file.positions.clear();
      for (const Column& column : columns_) file.positions.push_back(position_of.at(column.name));
    }
  }

  void cut_blocks(bool follow_quotes) {
    blocks_.clear();
    for (const File& file : files_) {
      for (std::string_view rest = file.layout.body; !rest.empty();
           rest.remove_prefix(blocks_.back().text.size())) {
        const size_t end =
            follow_quotes ? record_end(rest, kBlockBytes, file.layout.dialect) : line_end(rest, kBlockBytes);
        blocks_.push_back({&file, rest.substr(0, end)});
      }
    }
  }

  // A block that refutes a column's reading sends the blocks before it round again. Whatever the order of
  // the tasks, that ends at the first reading that fits them all.
  void read_blocks(bool follow_quotes) {
    cut_blocks(follow_quotes);
    for (Column& column : columns_) {
      column.reading = 0;
      column.pieces.assign(blocks_.size(), {});
    }
    Reusable<Records> scratch;
    while (true) {
      std::vector<size_t> pending;
      for (size_t block = 0; block < blocks_.size(); ++block) {
        auto is_settled = [&](const Column& column) { return column.is_settled(block); };
        if (blocks_[block].rows < 0 || !std::ranges::all_of(columns_, is_settled)) pending.push_back(block);
      }
      if (pending.empty()) return;
      parallel_for(pending.size(),
                   [&](size_t task) { read_block(pending[task], follow_quotes, *scratch.borrow(options_)); });
    }
  }

  static std::optional<Fault> split(const Block& block, Records& records) {
    return records.split(block.text, block.file->layout.dialect, block.file->layout.names.size());
  }

  void read_block(size_t index, bool follow_quotes, Records& records) {
    Block& block = blocks_[index];
    const File& file = *block.file;
    file.source->check_utf8(block.text);
    if (const auto fault = split(block, records)) {
      if (fault->kind == Fault::Kind::UnclosedQuote && !follow_quotes) throw CutInsideQuotes();
      fail_data("{}: {}", file.source->place(fault->position), fault->message);
    }
    block.rows = static_cast<int64_t>(records.size());
    block.first_empty_row = records.first_empty_row();
    for (size_t number = 0; number < columns_.size(); ++number) {
      Column& column = columns_[number];
      if (column.is_settled(index)) continue;
      const std::span<const Cell> cells = records.column(file.positions[number]);
      Piece& piece = column.pieces[index];
      piece.reading = column.reading;
      while (!(piece.values = (*column.readings)[piece.reading].convert(cells))) ++piece.reading;
      piece.has_missing_word = piece.values->type_id() == arrow::Type::STRING &&
                               std::ranges::count(cells, Cell::Kind::MissingWord, &Cell::kind) > 0;
      for (size_t known = column.reading; known < piece.reading;)
        column.reading.compare_exchange_weak(known, piece.reading);
    }
  }

  std::shared_ptr<arrow::ChunkedArray> values_of(const Column& column) const {
    arrow::ArrayVector chunks;
    for (const Piece& piece : column.pieces) chunks.push_back(piece.values);
    auto values = std::make_shared<arrow::ChunkedArray>(chunks, column.chosen().type);
    const auto& type = column.forced_type;
    // A timestamp keeps the zone and the precision that the file gives it.
    if (!type || values->type()->id() == type->id() || values->type()->id() == arrow::Type::STRING)
      return values;
    return unwrap(arrow::compute::Cast(values, type)).chunked_array();
  }

  std::shared_ptr<arrow::Field> field_of(const Column& column, const arrow::ChunkedArray& values) const {
    const auto& type = values.type();
    auto field = arrow::field(column.name, type);
    if (type->id() != arrow::Type::STRING || (column.forced_type && column.forced_type->Equals(type)))
      return field;
    const std::string why = why_text(column, values);
    return why.empty() ? field
                       : field->WithMetadata(arrow::key_value_metadata({std::string(kWhyTextKey)}, {why}));
  }

  // Why a column that might have had another type is text. That fails if the user asked for another type.
  std::string why_text(const Column& column, const arrow::ChunkedArray& values) const {
    const std::string& doubt = column.chosen().doubt;
    const std::optional<Misfit> misfit =
        doubt.empty() || column.forced_type ? find_misfit(values, *column.readings, options_) : std::nullopt;
    const bool out_of_range = misfit && parse_integer(misfit->value, {.forced = true});
    if (!doubt.empty() && !out_of_range) {
      const std::string why =
          fmt::format("{}: Column {} stays text because {}.", name(), excerpt(column.name), doubt);
      if (column.forced_type) fail_data("{}", why);
      warn(options_, why);
      return why;
    }
    constexpr std::string_view kAdvice = "Check the options types, null_values, decimal and date_format.";
    if (!misfit || (misfit->is_first_value && !column.forced_type)) return "";
    const Block& block = blocks_[misfit->chunk];
    if (column.forced_type) {
      fail_data("{}: {} in column {} is no {}. {}", place_of_row(block, misfit->row), excerpt(misfit->value),
                excerpt(column.name), options_.types.at(column.name), kAdvice);
    }
    return fmt::format("{}: Column {} is text because it holds {}. {}", block.file->source->name,
                       excerpt(column.name), excerpt(misfit->value), kAdvice);
  }

  std::string place_of_row(const Block& block, int64_t row) const {
    Records records(options_);
    split(block, records);
    return block.file->source->place(records.row_start(row));
  }

  void warn_of_missing_words() const {
    std::vector<std::string> names;
    for (const Column& column : columns_) {
      if (!column.forced_type && std::ranges::any_of(column.pieces, &Piece::has_missing_word))
        names.push_back(excerpt(column.name));
    }
    if (names.empty()) return;
    warn(options_,
         fmt::format("{}: NA, N/A or null stays text in {}. The option null_values decides what is null.",
                     name(), fmt::join(names, ", ")));
  }

  // Spreadsheets leave such rows, but they are also how a row of nulls is written.
  void warn_of_empty_rows() const {
    const auto block = std::ranges::find_if(blocks_, &Block::first_empty_row);
    if (options_.empty_rows || block == blocks_.end()) return;
    warn(options_,
         fmt::format("{}: Empty rows like this one are read as nulls. The option empty_rows decides it.",
                     block->file->source->place(block->first_empty_row)));
  }

  std::string name() const { return files_.front().source->name + (files_.size() > 1 ? " and others" : ""); }

  const ReadOptions& options_;
  std::vector<File> files_;
  std::deque<Column> columns_;  // which cannot move
  std::vector<Block> blocks_;
};

}  // namespace
}  // namespace csv

std::shared_ptr<arrow::Table> read_delimited(std::span<const Source> sources, const ReadOptions& options) {
  return csv::Reader(sources, options).read();
}

}  // namespace shoal::io
