#include <algorithm>
#include <atomic>
#include <set>

#include <arrow/array/array_base.h>
#include <arrow/compute/cast.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/ranges.h>

#include "core/errors.h"
#include "core/threads.h"
#include "io/csv/files.h"
#include "io/csv/type_names.h"
#include "io/csv/values.h"
#include "io/scan.h"
#include "io/text.h"

namespace shoal::io {
namespace csv {
namespace {

constexpr std::string_view kAdvice = "Check the options types, null_values, decimal and date_format.";

struct Column {
  std::string name;
  std::shared_ptr<arrow::DataType> forced_type;
  std::array<std::shared_ptr<const Readings>, 2> readings;  // if points cannot group, and if they may
  bool is_unnamed = false;
  std::optional<std::string> why_text = {};  // once it has been looked for
};

// What the rows so far have shown.
struct Knowledge {
  std::vector<uint32_t> readings;  // for each column, the first that no row has refuted
  bool follow_quotes = false;
  bool layout_doubts_points = false;
  std::vector<uint8_t> has_missing_word;
  std::optional<Position> first_empty_row;

  void note_empty_row(const std::optional<Position>& row) {
    if (row) first_empty_row = std::min(*row, first_empty_row.value_or(*row));
  }
};

// A block's part of a column.
struct Piece {
  std::shared_ptr<arrow::Array> values;
  uint32_t reading = 0;
  bool has_missing_word = false;
};

struct Block {
  std::vector<Piece> pieces;
  int64_t rows = -1;  // until it has been read
  std::optional<Position> first_empty_row = {};
  bool has_quoted_line_break = false;
};

class DelimitedReader final : public FormatReader {
 public:
  DelimitedReader(const std::vector<Input*>& inputs, const ReadOptions& options)
      : options_(options), name_(name_of(inputs)), files_(inputs, options) {}

  TablePointer start() override {
    parallel_for(files_.size(), [&](size_t file) { files_.layout(file); });
    for (size_t file = 0; file < files_.size(); ++file) {
      known_.layout_doubts_points |= files_.layout(file).points_may_group;
    }
    forget_rows();
    const TablePointer table =
        read({&kBeginning, 1}, options_.columns.empty() ? files_.layout(0).names : options_.columns);
    return is_everything({&kBeginning, 1}) ? table : nullptr;
  }

  std::shared_ptr<arrow::Schema> schema() override {
    arrow::FieldVector fields;
    for (size_t column = 0; column < columns().size(); ++column) {
      if (!is_wanted(columns_[column].name, options_) || is_hidden(column)) continue;
      fields.push_back(arrow::field(columns_[column].name, type_of(column)));
      if (const std::string why = why_text(column); !why.empty()) {
        fields.back() =
            fields.back()->WithMetadata(arrow::key_value_metadata({std::string(kWhyTextKey)}, {why}));
      }
    }
    return arrow::schema(fields);
  }

  // Whatever the types turn out to be, a value takes no more than its text and an offset, or eight bytes.
  std::vector<Extent> extents(const Names& names) override {
    const std::set<std::string_view> wanted(names.begin(), names.end());
    std::vector<Extent> result;
    for (size_t file = 0; file < files_.size(); ++file) {
      const Layout& layout = files_.layout(file);
      double in_file = 0;
      double in_memory = 0;
      for (size_t column = 0; column < layout.names.size(); ++column) {
        in_file += layout.cell_bytes[column] + 1;
        if (wanted.contains(layout.names[column])) in_memory += std::max(8.0, layout.cell_bytes[column] + 4);
      }
      const uint64_t bytes = files_.bytes(file);
      result.push_back({{file, 0, bytes}, static_cast<double>(bytes) * std::max(1.0, in_memory) / in_file});
    }
    return result;
  }

  TablePointer read(std::span<const Range> ranges, const Names& names) override {
    const std::set<std::string_view> wanted(names.begin(), names.end());
    std::vector<size_t> chosen;
    for (size_t column = 0; column < columns().size(); ++column) {
      const std::string& name = columns_[column].name;
      if (wanted.contains(name) || (is_hidden(column) && is_wanted(name, options_))) chosen.push_back(column);
    }
    const Knowledge before = known_;
    try {
      return read_with_right_cuts(ranges, chosen);
    } catch (...) {
      known_ = before;
      throw;
    }
  }

  std::string guesses() const override {
    return Encoder()(known_.readings, known_.follow_quotes, known_.layout_doubts_points).bytes;
  }

  std::string findings() const override {
    return Encoder()(known_.has_missing_word, known_.first_empty_row).bytes;
  }

  void adopt(std::string_view guesses, std::string_view findings) override {
    Knowledge other;
    Decoder{guesses}(other.readings, other.follow_quotes, other.layout_doubts_points);
    Decoder{findings}(other.has_missing_word, other.first_empty_row);
    // What was learned from text that was cut inside quotes means nothing.
    if (known_.readings.empty() || (other.follow_quotes && !known_.follow_quotes)) known_ = other;
    if (other.follow_quotes != known_.follow_quotes) return;
    for (size_t column = 0; column < known_.readings.size(); ++column) {
      known_.readings[column] = std::max(known_.readings[column], other.readings.at(column));
      known_.has_missing_word[column] |= other.has_missing_word.at(column);
    }
    known_.note_empty_row(other.first_empty_row);
  }

  Names warnings(const Names& names, bool saw_all_rows) override {
    const std::set<std::string_view> wanted(names.begin(), names.end());
    Names messages;
    for (size_t file = 0; file < files_.size(); ++file) {
      std::ranges::copy(files_.layout(file).warnings, std::back_inserter(messages));
    }
    Names with_missing_words;
    for (size_t column = 0; column < columns().size(); ++column) {
      if (!wanted.contains(columns_[column].name) || columns_[column].forced_type || !is_text(column))
        continue;
      if (!reading_of(column).doubt.empty()) messages.push_back(doubt_about(column));
      if (known_.has_missing_word[column] != 0) with_missing_words.push_back(excerpt(columns_[column].name));
    }
    if (!with_missing_words.empty()) {
      messages.push_back(
          fmt::format("{}: NA, N/A or null stays text in {}. The option null_values decides what is null.",
                      name_, fmt::join(with_missing_words, ", ")));
    }
    // Spreadsheets leave such rows, but they are also how a row of nulls is written.
    if (const auto& row = known_.first_empty_row; row && saw_all_rows && !options_.empty_rows) {
      messages.push_back(
          fmt::format("{}: Empty rows like this one are read as nulls. The option empty_rows decides it.",
                      files_.place(row->file, row->offset)));
    }
    return messages;
  }

 private:
  static constexpr Range kBeginning{0, 0, kBeginningBytes};

  const std::vector<Column>& columns() {
    if (!columns_.empty()) return columns_;
    const Layout& layout = files_.layout(0);
    check_named_columns(files_.name(0), layout.names, options_);
    auto both = [](const auto& readings) {
      return std::array{std::make_shared<const Readings>(readings(false)),
                        std::make_shared<const Readings>(readings(true))};
    };
    const auto any_type = both([&](bool points) { return readings_for_any_type(options_, points); });
    for (const std::string& name : layout.names) {
      const auto forced = options_.types.find(name);
      const auto type = forced == options_.types.end() ? nullptr : type_named(forced->second);
      columns_.push_back(
          {name, type,
           type ? both([&](bool points) { return readings_for(type, options_, points); }) : any_type,
           columns_.size() >= layout.named});
    }
    return columns_;
  }

  void forget_rows() {
    known_.readings.assign(columns().size(), 0);
    known_.has_missing_word.assign(columns_.size(), 0);
    known_.first_empty_row.reset();
  }

  // Beside decimal commas, 1.234 is in doubt.
  bool points_may_group() const {
    auto uses = [&](char mark) {
      for (size_t column = 0; column < columns_.size(); ++column) {
        if ((*columns_[column].readings[0])[known_.readings[column]].decimal == mark) return true;
      }
      return false;
    };
    return known_.layout_doubts_points || (uses(',') && uses('.'));
  }

  const Reading& reading_of(size_t column) const {
    const Reading& plain = (*columns_[column].readings[0])[known_.readings[column]];
    const Reading& wary = (*columns_[column].readings[1])[known_.readings[column]];
    return plain.doubt != wary.doubt && points_may_group() ? wary : plain;
  }

  bool is_text(size_t column) const { return reading_of(column).type->id() == arrow::Type::STRING; }

  // A delimiter at the end of each line makes no column.
  bool is_hidden(size_t column) const {
    return columns_[column].is_unnamed && reading_of(column).type->id() == arrow::Type::NA;
  }

  // A timestamp keeps the zone and the precision that the file gives it.
  std::shared_ptr<arrow::DataType> type_of(size_t column) const {
    const auto& forced = columns_[column].forced_type;
    const auto& type = reading_of(column).type;
    return forced && forced->id() != type->id() ? forced : type;
  }

  bool is_everything(std::span<const Range> ranges) {
    return ranges.size() == files_.size() && ranges.front().begin == 0 &&
           ranges.back().end >= files_.bytes(files_.size() - 1);
  }

  TablePointer read_with_right_cuts(std::span<const Range> ranges, std::span<const size_t> chosen) {
    try {
      return read_as_asked(ranges, chosen);
    } catch (const CutInsideQuotes&) {
      known_.follow_quotes = true;
      forget_rows();
      std::vector<size_t> all;
      for (size_t column = 0; column < columns_.size(); ++column) {
        if (is_wanted(columns_[column].name, options_)) all.push_back(column);
      }
      convert({&kBeginning, 1}, all);
      return read_as_asked(ranges, chosen);
    }
  }

  TablePointer read_as_asked(std::span<const Range> ranges, std::span<const size_t> chosen) {
    std::vector<Block> blocks = convert(ranges, chosen);
    auto defies_user = [&](size_t column) {
      return is_text(column) && type_of(column)->id() != arrow::Type::STRING;
    };
    while (std::ranges::any_of(chosen, defies_user)) {
      resolve_doubt_or_fail(*std::ranges::find_if(chosen, defies_user));
      blocks = convert(ranges, chosen);
    }
    arrow::FieldVector fields;
    arrow::ChunkedArrayVector arrays;
    for (size_t index = 0; index < chosen.size(); ++index) {
      if (is_hidden(chosen[index])) continue;
      arrow::ArrayVector chunks;
      for (const Block& block : blocks) chunks.push_back(block.pieces[index].values);
      const auto type = type_of(chosen[index]);
      auto values = std::make_shared<arrow::ChunkedArray>(chunks, reading_of(chosen[index]).type);
      fields.push_back(arrow::field(columns_[chosen[index]].name, type));
      arrays.push_back(values->type() == type ? values
                                              : unwrap(arrow::compute::Cast(values, type)).chunked_array());
    }
    int64_t rows = 0;
    for (const Block& block : blocks) rows += block.rows;
    return arrow::Table::Make(arrow::schema(fields), arrays, rows);
  }

  // A block that refutes a column's reading sends the blocks before it round again. Whatever the order of
  // the tasks, that ends at the first reading that fits them all.
  std::vector<Block> convert(std::span<const Range> ranges, std::span<const size_t> chosen) {
    const std::vector<Range> cuts = files_.blocks(ranges, known_.follow_quotes);
    std::vector<Block> blocks(cuts.size(), Block{std::vector<Piece>(chosen.size())});
    Reusable<Records> scratch;
    while (true) {
      const bool wary = points_may_group();
      auto is_settled = [&](const Block& block, size_t index) {
        const Piece& piece = block.pieces[index];
        return piece.values && piece.reading == std::atomic_ref(known_.readings[chosen[index]]) &&
               piece.values->type_id() ==
                   (*columns_[chosen[index]].readings[wary ? 1 : 0])[piece.reading].type->id();
      };
      std::vector<size_t> pending;
      for (size_t block = 0; block < blocks.size(); ++block) {
        bool is_done = blocks[block].rows >= 0;
        for (size_t index = 0; index < chosen.size(); ++index)
          is_done = is_done && is_settled(blocks[block], index);
        if (!is_done) pending.push_back(block);
      }
      if (pending.empty()) break;
      parallel_for(pending.size(), [&](size_t task) {
        Block& block = blocks[pending[task]];
        const Range& cut = cuts[pending[task]];
        const auto records = scratch.borrow(options_);
        files_.split(
            cut, known_.follow_quotes, *records, [&](const Source& source, std::span<const int> positions) {
              block.rows = static_cast<int64_t>(records->size());
              block.has_quoted_line_break = records->has_quoted_line_break();
              if (const char* row = records->first_empty_row()) {
                block.first_empty_row = {cut.file, static_cast<uint64_t>(row - source.text().data())};
              }
              for (size_t index = 0; index < chosen.size(); ++index) {
                if (is_settled(block, index)) continue;
                block.pieces[index] =
                    convert_cells(records->column(positions[chosen[index]]), chosen[index], wary);
              }
            });
      });
    }
    for (const Block& block : blocks) {
      // Other parts may have been cut inside quotes, unless there are none.
      if (block.has_quoted_line_break && !known_.follow_quotes && !is_everything(ranges))
        throw CutInsideQuotes();
      known_.follow_quotes |= block.has_quoted_line_break;
      known_.note_empty_row(block.first_empty_row);
      for (size_t index = 0; index < chosen.size(); ++index) {
        if (block.pieces[index].has_missing_word) known_.has_missing_word[chosen[index]] = 1;
      }
    }
    return blocks;
  }

  Piece convert_cells(std::span<const Cell> cells, size_t column, bool wary) {
    const Readings& readings = *columns_[column].readings[wary ? 1 : 0];
    const std::atomic_ref first_unrefuted(known_.readings[column]);
    Piece piece{nullptr, first_unrefuted};
    while (!(piece.values = readings[piece.reading].convert(cells))) ++piece.reading;
    piece.has_missing_word = piece.values->type_id() == arrow::Type::STRING &&
                             std::ranges::count(cells, Cell::Kind::MissingWord, &Cell::kind) > 0;
    for (uint32_t known = first_unrefuted; known < piece.reading;) {
      first_unrefuted.compare_exchange_weak(known, piece.reading);
    }
    return piece;
  }

  // For a column that is text although the user asked for another type. A later value may end a doubt.
  void resolve_doubt_or_fail(size_t column) {
    auto is_in_doubt = [&] { return !reading_of(column).doubt.empty(); };
    constexpr uint64_t kStep = 8 * kBlockBytes;
    for (size_t file = 0; file < files_.size(); ++file) {
      for (Range range{file, 0, kStep}; range.begin < files_.bytes(file) && is_in_doubt();
           range.end += kStep) {
        convert({&range, 1}, {&column, 1});
        range.begin = range.end;
      }
    }
    if (!is_text(column)) return;
    const std::string& name = columns_[column].name;
    const std::optional<Misfit> misfit = files_.find_misfit(column, *columns_[column].readings[0]);
    const bool is_out_of_range = misfit && parse_integer(misfit->value, {.forced = true});
    if (is_in_doubt() && !is_out_of_range) fail_data("{}", doubt_about(column));
    if (!misfit && !known_.follow_quotes) throw CutInsideQuotes();
    if (!misfit)
      fail_data("{}: Column {} is no {}. {}", name_, excerpt(name), options_.types.at(name), kAdvice);
    fail_data("{}: {} in column {} is no {}. {}", files_.place(misfit->file, misfit->row_offset),
              excerpt(misfit->value), excerpt(name), options_.types.at(name), kAdvice);
  }

  std::string doubt_about(size_t column) const {
    return fmt::format("{}: Column {} stays text because {}.", name_, excerpt(columns_[column].name),
                       reading_of(column).doubt);
  }

  // Why a column that might have had another type is text.
  std::string why_text(size_t index) {
    Column& column = columns_[index];
    if (column.forced_type) return "";
    if (!reading_of(index).doubt.empty()) return doubt_about(index);
    if (known_.readings[index] + 1 < column.readings[0]->size()) return "";
    if (!column.why_text) {
      const std::optional<Misfit> misfit = files_.find_misfit(index, *column.readings[0]);
      column.why_text =
          !misfit || misfit->is_first_value
              ? ""
              : fmt::format("{}: Column {} is text because it holds {}. {}", files_.name(misfit->file),
                            excerpt(column.name), excerpt(misfit->value), kAdvice);
    }
    return *column.why_text;
  }

  const ReadOptions& options_;
  std::string name_;
  Files files_;
  std::vector<Column> columns_;
  Knowledge known_;
};

}  // namespace
}  // namespace csv

std::unique_ptr<FormatReader> delimited_reader(const std::vector<Input*>& inputs,
                                               const ReadOptions& options) {
  return std::make_unique<csv::DelimitedReader>(inputs, options);
}

}  // namespace shoal::io
