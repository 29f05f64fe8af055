#include "io/csv/layout.h"

#include <algorithm>
#include <set>
#include <span>

#include "core/errors.h"
#include "io/csv/values.h"
#include "io/text.h"

namespace shoal::io::csv {
namespace {

struct Record {
  std::string_view text;
  std::vector<std::string> cells;
  std::optional<Fault> fault;
  size_t filled = 0;  // cells that are not empty

  bool is_blank() const { return filled == 0 && !fault; }
};

// The first records as one delimiter splits them.
struct Sample {
  Dialect dialect;
  std::vector<Record> records;
  size_t header = 0;  // the first record of the table
  size_t width = 0;   // of a typical row
  size_t filled = 0;  // in a typical row

  std::span<const Record> table() const { return std::span(records).subspan(header); }
};

bool is_number(std::string_view cell) { return parse_float(cell, {'.'}) || parse_float(cell, {','}); }

// Numbers and dates give a row of data away. Years do not, since they often name columns.
bool looks_like_data(const std::string& cell) {
  const bool is_year = cell.size() == 4 && (cell.starts_with("19") || cell.starts_with("20"));
  return (is_number(cell) && !is_year) || parse_date(cell);
}

bool has_data(const Record& record) { return std::ranges::any_of(record.cells, looks_like_data); }

Record split_record(std::string_view text, const Dialect& dialect) {
  const ReadOptions defaults;
  Records records(defaults);
  if (auto fault = records.split(text, dialect, Records::kAnyWidth)) {
    return {text.substr(0, line_end(text, 0)), {}, std::move(fault)};
  }
  Record record{text, {}, std::nullopt};
  for (size_t column = 0; column < records.width(); ++column) {
    record.cells.emplace_back(records.column(column).front().text());
    if (!record.cells.back().empty()) ++record.filled;
  }
  return record;
}

// The median over the later half of the records, which titles are unlikely to reach.
template <class Measure>
size_t typical(const std::vector<Record>& records, Measure measure) {
  std::vector<size_t> values;
  for (const Record& record : records) {
    if (record.filled > 0) values.push_back(measure(record));
  }
  if (values.empty()) return 0;
  const std::span later = std::span(values).subspan(values.size() / 2);
  std::ranges::sort(later);
  return later[(later.size() - 1) / 2];
}

bool looks_like_title(const Sample& sample, size_t index) {
  const Record& record = sample.records[index];
  if (record.is_blank()) return true;
  const bool set_apart = index + 1 < sample.records.size() && sample.records[index + 1].is_blank();
  if (record.fault) return set_apart;
  const std::string& first = record.cells.front();
  if (first.empty() && record.filled + 1 >= sample.filled) return false;  // an unnamed column of row labels
  const bool misfit = record.cells.size() != sample.width || record.filled < sample.filled;
  const bool is_label = first.ends_with(':') && record.filled <= 2 && !record.cells.back().ends_with(':');
  if (is_label && (misfit || set_apart || has_data(record))) return true;
  return record.filled * 2 <= sample.filled || (misfit && (set_apart || first.starts_with('#')));
}

// Lines count as titles only above a convincing header. Otherwise a short header would be lost unnoticed.
size_t header_below_titles(const Sample& sample) {
  const auto& records = sample.records;
  size_t index = sample.header;
  while (index < records.size() && looks_like_title(sample, index)) ++index;
  if (index == sample.header || index == records.size() || records[index].fault) return sample.header;
  const Record& header = records[index];
  const bool set_apart = records[index - 1].is_blank();
  const bool has_rows = index + 1 < records.size();
  const bool names_columns =
      set_apart ? !looks_like_data(header.cells.front()) : has_rows && !has_data(header);
  return names_columns && header.filled + 1 >= sample.filled && header.cells.size() > 1 ? index
                                                                                        : sample.header;
}

Sample take_sample(std::string_view text, const Dialect& dialect, const ReadOptions& options) {
  constexpr size_t kRecords = 128;
  constexpr size_t kFewestRecords = 8;
  constexpr size_t kEnoughBytes = 1 << 16;
  Sample sample{dialect, {}};
  for (size_t start = 0; start < text.size() && sample.records.size() < kRecords;) {
    const std::string_view rest = text.substr(start);
    sample.records.push_back(split_record(rest.substr(0, record_end(rest, 0, dialect)), dialect));
    start += sample.records.back().text.size();
    if (start > kEnoughBytes && sample.records.size() >= kFewestRecords) break;
  }
  sample.width = typical(sample.records, [](const Record& record) { return record.cells.size(); });
  sample.filled = typical(sample.records, [](const Record& record) { return record.filled; });
  if (options.header != false && !options.skip) sample.header = header_below_titles(sample);
  return sample;
}

// How many records the delimiter splits alike, or none if it does not split the header.
size_t agreement(const Sample& sample) {
  const size_t header_width = sample.table().front().cells.size();
  if (header_width < 2) return 0;
  return 1 + std::ranges::count_if(sample.table(), [&](const Record& record) {
           return record.cells.size() == (sample.width > 1 ? sample.width : header_width);
         });
}

Sample best_sample(std::string_view text, char usual, const ReadOptions& options) {
  Sample best = take_sample(text, {usual, options.quote}, options);
  for (const char delimiter : kDelimiters) {
    if (delimiter == usual || delimiter == options.quote) continue;
    Sample sample = take_sample(text, {delimiter, options.quote}, options);
    const bool rarer = kDelimiters.find(delimiter) < kDelimiters.find(best.dialect.delimiter);
    const size_t score = agreement(sample);
    if (score > agreement(best) || (score > 0 && score == agreement(best) && rarer)) best = std::move(sample);
  }
  return best;
}

// Some programs end the header with a delimiter but not the rows, and some do the reverse.
std::vector<std::string> header_cells(const Sample& sample) {
  std::vector<std::string> cells = sample.table().front().cells;
  if (cells.size() == sample.width + 1 && cells.back().empty() && sample.width > 0) cells.pop_back();
  auto has_spare_cell = [&](const Record& row) {
    return row.is_blank() || (row.cells.size() == sample.width && row.cells.back().empty());
  };
  if (cells.size() + 1 == sample.width && std::ranges::all_of(sample.table().subspan(1), has_spare_cell)) {
    cells.emplace_back();
  }
  return cells;
}

std::vector<std::string> distinct_names(std::vector<std::string> names, const Source& source,
                                        std::vector<std::string>& warnings) {
  const std::set<std::string> given(names.begin(), names.end());
  std::map<std::string, int> uses;
  std::string first_repeat;
  for (size_t column = 0; column < names.size(); ++column) {
    const bool unnamed = names[column].empty();
    const std::string base = unnamed ? fmt::format("column_{}", column + 1) : names[column];
    int& use = ++uses[base];
    if (use == 1 && !unnamed) continue;
    names[column] = base;
    if (use == 1 && !given.contains(base)) continue;
    use = std::max(use, 2);
    while (given.contains(fmt::format("{}_{}", base, use))) ++use;
    names[column] = fmt::format("{}_{}", base, use);
    if (first_repeat.empty())
      first_repeat = fmt::format("the next {} is {}", excerpt(base), excerpt(names[column]));
  }
  if (!first_repeat.empty()) {
    warnings.push_back(
        fmt::format("{}: Columns that share a name are numbered: {}.", source.name, first_repeat));
  }
  return names;
}

bool shows_decimal_points(const Sample& sample) {
  auto must_have_it = [](const std::string& cell) {
    return parse_float(cell, {'.', true}) && !parse_float(cell, {',', true});
  };
  return std::ranges::any_of(
      sample.table(), [&](const Record& record) { return std::ranges::any_of(record.cells, must_have_it); });
}

// Semicolons come from the countries where 1.234 is a thousand and more.
bool points_may_group(const Sample& sample) {
  return sample.dialect.delimiter == ';' && !shows_decimal_points(sample);
}

// Whether the header has numbers or dates just where the next row does.
bool header_resembles_data(const Sample& sample) {
  const auto table = sample.table();
  return table.size() > 1 && has_data(table[0]) &&
         std::ranges::equal(table[0].cells, table[1].cells, [](const auto& name, const auto& value) {
           return name.empty() || value.empty() || is_number(name) == is_number(value);
         });
}

void warn_of_doubtful_header(const Sample& sample, const Source& source, const ReadOptions& options,
                             std::vector<std::string>& warnings) {
  const std::string place = source.place(sample.table().front().text.data());
  if (sample.header > 0 && !sample.records[sample.header - 1].is_blank() &&
      std::ranges::none_of(sample.table(), has_data)) {
    warnings.push_back(
        place + ": This is taken for the header, and what is above for a title. The option skip decides it.");
  }
  if (!options.header && header_resembles_data(sample)) {
    warnings.push_back(place +
                       ": This is taken for the header, but looks like data. The option header decides it.");
  }
}

// Spreadsheets often end with the columns' sums, which a sum here would then count twice.
void warn_of_total_row(std::string_view body, const Dialect& dialect, const Source& source,
                       std::vector<std::string>& warnings) {
  body = body.substr(0, body.find_last_not_of(std::string{dialect.delimiter, ' ', '\r', '\n'}) + 1);
  const size_t last_break = body.find_last_of("\r\n");
  if (last_break == std::string_view::npos) return;
  const Record row = split_record(body.substr(last_break + 1), dialect);
  const auto label = std::ranges::find_if_not(row.cells, &std::string::empty);
  static const std::set<std::string> words = {"total", "total:", "totals", "grand total",
                                              "sum",   "summe",  "gesamt"};
  if (label == row.cells.end() || !words.contains(lowered(*label))) return;
  warnings.push_back(
      fmt::format("{}: The last row is labelled {}, and is read as data. Filter it out before adding up.",
                  source.place(row.text.data()), excerpt(*label)));
}

std::vector<double> mean_cell_bytes(std::span<const Record> rows, size_t width) {
  std::vector<double> means(width);
  for (const Record& row : rows) {
    for (size_t column = 0; column < std::min(width, row.cells.size()); ++column) {
      means[column] += static_cast<double>(row.cells[column].size()) / static_cast<double>(rows.size());
    }
  }
  return means;
}

}  // namespace

Layout find_layout(const Source& source, Format format, const ReadOptions& options) {
  std::string_view text = source.text();
  auto first_line = [&] { return text.substr(0, text.find_first_of("\r\n")); };
  auto skip_line = [&] { text.remove_prefix(line_end(text, 0)); };

  // Excel's way to name the delimiter.
  constexpr std::string_view kAnnouncement = "sep=";
  const bool announced = text.starts_with(kAnnouncement) && first_line().size() == kAnnouncement.size() + 1;
  const std::optional<char> delimiter =
      announced && !options.delimiter ? first_line().back() : options.delimiter;
  for (int64_t line = 0; line < options.skip.value_or(announced ? 1 : 0) && !text.empty(); ++line)
    skip_line();
  while (!text.empty() && first_line().find_first_not_of(' ') == std::string_view::npos) skip_line();
  if (text.empty())
    fail_data("{} is empty{}.", source.name, options.skip > 0 ? " below the skipped lines" : "");

  const Sample sample = delimiter ? take_sample(text, {*delimiter, options.quote}, options)
                                  : best_sample(text, format == Format::Tsv ? '\t' : ',', options);
  const Record& header = sample.table().front();
  const char* const header_end = header.text.data() + header.text.size();
  source.check_utf8({text.data(), header_end});
  if (header.fault) fail_data("{}: {}", source.place(header.fault->position), header.fault->message);
  const bool has_header = options.header.value_or(true);
  if (has_header && header.text.find('\0') != std::string_view::npos) {
    fail_data(
        "{}: The header holds NUL bytes. If the file is text, set the option encoding, perhaps to utf-16le.",
        source.place(header.text.data()));
  }
  std::vector<std::string> warnings;
  warn_of_doubtful_header(sample, source, options, warnings);

  std::vector<std::string> names =
      has_header ? header_cells(sample) : std::vector<std::string>(header.cells.size());
  size_t named = names.size();
  while (has_header && named > 1 && names[named - 1].empty()) --named;
  const std::string_view body(has_header ? header_end : header.text.data(), text.data() + text.size());
  warn_of_total_row(body, sample.dialect, source, warnings);
  names = distinct_names(std::move(names), source, warnings);
  return {sample.dialect,
          names,
          named,
          source.text().size() - body.size(),
          points_may_group(sample),
          mean_cell_bytes(sample.table().subspan(has_header ? 1 : 0), names.size()),
          warnings};
}

}  // namespace shoal::io::csv
