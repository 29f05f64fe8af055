#include "exec/frame.h"

#include <unordered_set>

#include <arrow/array/array_base.h>
#include <arrow/table.h>
#include <fmt/ranges.h>

#include "core/errors.h"
#include "core/threads.h"
#include "expr/blame.h"
#include "keys/row_mover.h"

namespace shoal {
namespace {

constexpr std::pair<std::string_view, std::string_view> kForeignLiterals[] = {{"True", "true"},
                                                                              {"TRUE", "true"},
                                                                              {"False", "false"},
                                                                              {"FALSE", "false"},
                                                                              {"None", "null"},
                                                                              {"NULL", "null"},
                                                                              {"NA", "null"},
                                                                              {"nan", "float(\"nan\")"},
                                                                              {"NaN", "float(\"nan\")"},
                                                                              {"inf", "float(\"inf\")"},
                                                                              {"Inf", "float(\"inf\")"},
                                                                              {"n", "n()"}};

// Floats can be one key and still differ, as 0.0 and -0.0 do.
bool equal_keys_are_identical(const DataType& type) {
  if (type->id() != arrow::Type::DICTIONARY) return !Type(type).is(Family::Float, Family::Opaque);
  return equal_keys_are_identical(static_cast<const arrow::DictionaryType&>(*type).value_type());
}

// Arrow's importer gives an empty slice no buffers but leaves its offset, which its own kernels then refuse.
// So none comes in or goes out. An empty column may keep a chunk, for its dictionary.
Column without_empty_slices(const Column& column) {
  arrow::ArrayVector chunks = column->chunks();
  std::erase_if(chunks, [&](const auto& chunk) {
    return chunk->length() == 0 && (chunk->offset() > 0 || column->length() > 0);
  });
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), column->type());
}

Names without_repeats(const Names& names) {
  Names distinct;
  for (const std::string& name : names) {
    if (std::ranges::find(distinct, name) == distinct.end()) distinct.push_back(name);
  }
  return distinct;
}

}  // namespace

Frame::Frame(NamedColumns columns, size_t rows, Names keys)
    : columns_(std::move(columns)), rows_(rows), keys_(std::move(keys)) {
  check_size("The table", rows_, 0);
  std::unordered_set<std::string_view> seen;
  for (const NamedColumn& column : columns_) {
    if (!seen.insert(column.name).second)
      fail_query("Two columns would be named {:?}. Give one another name.", column.name);
  }
  if (!keys_.empty()) learn(keys_, std::make_shared<Groups>(rows_, false));
}

Names Frame::names() const {
  Names all;
  for (const NamedColumn& column : columns_) all.push_back(column.name);
  return all;
}

const NamedColumn* Frame::find(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &NamedColumn::name);
  return found == columns_.end() ? nullptr : &*found;
}

const NamedColumn& Frame::at(std::string_view name) const {
  if (const NamedColumn* column = find(name)) return *column;
  constexpr size_t kMostListed = 12;
  const Names known = names();
  std::string hint = did_you_mean(name, known);
  for (const auto& [foreign, ours] : kForeignLiterals) {
    if (name == foreign) hint = fmt::format(" For the value, write {}.", ours);
  }
  if (hint.empty() && !known.empty()) {
    hint = fmt::format(" The columns are {:?}{}.",
                       fmt::join(std::span(known).first(std::min(known.size(), kMostListed)), ", "),
                       known.size() > kMostListed ? " and more" : "");
  }
  fail_query("No column is named {:?}.{}", name, hint);
}

std::string Frame::show_row(const Names& names, size_t row) const {
  Names parts;
  for (const std::string& name : names)
    parts.push_back(spell_name(name) + " = " + show_value((*this)[name], row));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::vector<Column> Frame::columns_named(const Names& names) const {
  std::vector<Column> found;
  for (const std::string& name : names) found.push_back((*this)[name]);
  return found;
}

const Frame::Known* Frame::known(const Names& keys) const {
  const std::vector<Column> wanted = columns_named(keys);
  const auto found = std::ranges::find_if(
      known_, [&](const Known& entry) { return std::ranges::is_permutation(entry.keys, wanted); });
  return found == known_.end() ? nullptr : &*found;
}

void Frame::learn(const Names& keys, std::shared_ptr<Groups> groups) {
  if (const Known* old = known(keys)) known_.erase(known_.begin() + (old - known_.data()));
  known_.push_back({columns_named(keys), std::move(groups)});
}

GroupingPtr Frame::grouping(bool needs_spans) const {
  if (keys_.empty()) return group_rows({}, rows_);
  auto readers = [&] {
    std::vector<Reader> keys;
    for (const std::string& name : keys_) keys.push_back(key_reader(computable((*this)[name]), name));
    return keys;
  };
  return known(keys_)->groups->get(readers, needs_spans);
}

Frame Frame::with_ordinals(Column ordinals) const {
  Frame same = *this;
  same.ordinals_ = std::move(ordinals);
  return same;
}

Frame Frame::grouped_by(const Names& keys) const {
  Frame grouped = *this;
  grouped.keys_ = without_repeats(keys);
  if (keys.empty() || known(grouped.keys_)) return grouped;
  for (const std::string& key : keys) key_reader(computable(no_rows((*this)[key]->type())), key);
  // A grouping is as large as a column, so only the latest is kept.
  std::erase_if(grouped.known_, [](const Known& entry) { return !entry.groups->clustered(); });
  grouped.learn(grouped.keys_, std::make_shared<Groups>(rows_, false));
  return grouped;
}

Frame Frame::with_columns(NamedColumns columns, const Names& keys) const {
  Frame changed(std::move(columns), rows_);
  changed.ordinals_ = ordinals_;
  auto is_present = [&](const Column& key) {
    return std::ranges::count(changed.columns_, key, &NamedColumn::column) > 0;
  };
  for (const Known& entry : known_) {
    if (std::ranges::all_of(entry.keys, is_present)) changed.known_.push_back(entry);
  }
  return changed.grouped_by(keys);
}

Frame Frame::with(const NamedColumns& changed) const {
  NamedColumns columns = columns_;
  for (const NamedColumn& column : changed) {
    const auto place = std::ranges::find(columns, column.name, &NamedColumn::name);
    (place == columns.end() ? columns.emplace_back() : *place) = column;
  }
  return with_columns(std::move(columns), keys_);
}

bool Frame::is_clustered(const Names& keys) const {
  const Known* entry = known(without_repeats(keys));
  return entry && entry->groups->clustered();
}

Frame Frame::known_clustered(const Names& keys) const {
  Frame same = *this;
  if (!is_clustered(keys)) same.learn(without_repeats(keys), std::make_shared<Groups>(rows_, true));
  return same;
}

void Frame::inherit_clusters(const Frame& source) {
  for (const Known& entry : source.known_) {
    if (!entry.groups->clustered()) continue;
    Names keys;
    for (const Column& key : entry.keys)
      keys.push_back(std::ranges::find(source.columns_, key, &NamedColumn::column)->name);
    learn(keys, std::make_shared<Groups>(rows_, true));
  }
}

Frame Frame::map_columns(size_t rows, const std::function<Column(const NamedColumn&)>& change) const {
  NamedColumns columns = columns_;
  for (NamedColumn& each : columns) each.column = change(each);
  return {std::move(columns), rows, keys_};
}

Frame Frame::having_used(GroupingPtr grouping) const {
  Frame same = *this;
  if (grouping && !keys_.empty()) same.known_[known(keys_) - known_.data()].used = std::move(grouping);
  return same;
}

Frame Frame::with_rows_moved(size_t rows, const MoveRows& move,
                             std::function<Buffer<Index>()> sources) const {
  std::vector<Column> all;
  for (const NamedColumn& each : columns_) all.push_back(each.column);
  if (ordinals_) all.push_back(ordinals_);
  if (!all.empty()) all = move(all);
  Frame moved = map_columns(rows, [next = all.begin()](const NamedColumn&) mutable { return *next++; });
  if (ordinals_) moved.ordinals_ = all.back();
  if (const GroupingPtr used = keys_.empty() || !sources ? nullptr : known(keys_)->used) {
    auto inherited = [used, sources = std::move(sources)] {
      return Reader(Vector(used->groups_of(sources())), Lane::Int);
    };
    moved.learn(keys_, std::make_shared<Groups>(rows, false, inherited));
  }
  return moved;
}

Frame Frame::take(const Selection& selection) const {
  return with_rows_moved(
      selection.rows.size(),
      [&](std::span<const Column> all) { return RowMover(selection, rows_).take(all); },
      [rows = selection.rows] { return rows; });
}

Frame Frame::keep(const RowMask& mask) const {
  if (mask.kept() == rows_) return *this;
  Frame kept = with_rows_moved(
      mask.kept(), [&](std::span<const Column> all) { return mask.keep(all); },
      [mask] { return mask.positions(); });
  kept.inherit_clusters(*this);
  return kept;
}

Frame Frame::keep(const Buffer<Index>& rows) const {
  if (rows.size() == rows_ && std::ranges::adjacent_find(rows) == rows.end()) return *this;
  Frame kept = take({.rows = rows, .ascends = true});
  kept.inherit_clusters(*this);
  return kept;
}

Frame Frame::slice(size_t begin, size_t end) const {
  Frame sliced = map_columns(end - begin, [&](const NamedColumn& each) {
    return each.column->Slice(static_cast<int64_t>(begin), static_cast<int64_t>(end - begin));
  });
  if (ordinals_)
    sliced.ordinals_ = ordinals_->Slice(static_cast<int64_t>(begin), static_cast<int64_t>(end - begin));
  sliced.inherit_clusters(*this);
  return sliced;
}

Frame Frame::permute_within_groups(const Grouping& grouping, const Buffer<Index>& sources) const {
  // Within small pieces, values move in cache. The other columns are taken by the row numbers, moved so.
  auto moved_in_pieces = [&](const Reader& reader) {
    const Vector moved(reader.storage(), rows_);
    Bool* valid = reader.nullable() ? moved.valid() : nullptr;
    parallel_for(grouping.pieces().size(), [&, arranged = grouping.arrange(reader)](size_t index) {
      const Piece& piece = grouping.pieces()[index];
      parallel_ranges(piece.rows(), 4 * tuning.stripe_rows, [&](size_t from, size_t to) {
        const size_t at = piece.begin + from;
        arranged.gather_within(piece.begin, piece.end, {&sources[at], to - from},
                               {moved.at(at), valid ? valid + at : nullptr});
      });
    });
    return grouping.restore_rows(moved);
  };
  const bool is_split = grouping.strategy() == Strategy::Partition;
  auto stays = [&](const NamedColumn& each) {
    return is_key(each.name) && equal_keys_are_identical(each.column->type());
  };
  auto moves_in_pieces = [&](const NamedColumn& each) {
    return is_split && moves_as_values(each.column) && Type(each.column->type()).lane != Lane::Text;
  };
  const bool needs_rows = std::ranges::any_of(
      columns_, [&](const NamedColumn& each) { return !stays(each) && !moves_in_pieces(each); });
  RowMover mover({!needs_rows ? Buffer<Index>()
                  : is_split  ? moved_in_pieces(Reader::row_numbers(rows_)).indices()
                              : sources},
                 rows_);
  Frame moved = map_columns(rows_, [&](const NamedColumn& each) {
    if (stays(each)) return each.column;
    return moves_in_pieces(each) ? to_column(moved_in_pieces(Reader(each.column)), Type(each.column))
                                 : mover.take(each.column);
  });
  moved.ordinals_ = ordinals_;
  if (!keys_.empty()) moved.learn(keys_, known(keys_)->groups);
  return moved;
}

Frame frame_of(const arrow::Table& table, Names keys) {
  NamedColumns columns;
  for (int index = 0; index < table.num_columns(); ++index) {
    const auto& field = table.field(index);
    columns.push_back({field->name(), without_empty_slices(table.column(index)), field->metadata()});
  }
  return {std::move(columns), static_cast<size_t>(table.num_rows()), std::move(keys)};
}

std::shared_ptr<arrow::Table> to_arrow(const Frame& frame) {
  arrow::FieldVector fields;
  arrow::ChunkedArrayVector columns;
  for (const auto& [name, column, metadata] : frame.columns()) {
    fields.push_back(arrow::field(name, column->type(), metadata));
    columns.push_back(without_empty_slices(column));
  }
  return arrow::Table::Make(arrow::schema(std::move(fields)), std::move(columns),
                            static_cast<int64_t>(frame.rows()));
}

Frame shape_of(const Frame& frame) {
  NamedColumns columns = frame.columns();
  for (NamedColumn& each : columns) each.column = no_rows(each.column->type());
  return {std::move(columns), 0, frame.keys()};
}

}  // namespace shoal
