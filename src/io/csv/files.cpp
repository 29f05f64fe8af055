#include "io/csv/files.h"

#include <algorithm>

#include <arrow/type.h>

#include "core/errors.h"
#include "core/threads.h"

namespace shoal::io::csv {

Files::Files(const std::vector<Input*>& inputs, const ReadOptions& options) : options_(options) {
  for (Input* input : inputs) files_.emplace_back().input = input;
}

std::string Files::place(size_t file, size_t offset) const {
  const Source source = files_[file].input->open();
  return source.place(source.text().data() + offset);
}

Files::File& Files::opened(size_t index) {
  File& file = files_[index];
  const std::lock_guard lock(file.mutex);
  if (!file.positions.empty()) return file;
  const Source source = file.input->open();
  file.bytes = source.text().size();
  file.layout = find_layout(source, file.input->format(), options_);
  source.release(source.text());
  const Names& columns = index == 0 ? file.layout.names : layout(0).names;
  check_same_columns(name(0), columns, source.name, file.layout.names);
  std::map<std::string_view, int> position_of;
  for (const std::string& column : file.layout.names) position_of.emplace(column, position_of.size());
  for (const std::string& column : columns) file.positions.push_back(position_of.at(column));
  return file;
}

size_t Files::File::record_start(std::string_view text, uint64_t offset, bool follow_quotes) const {
  if (offset == 0 || offset < layout.body) return layout.body;
  if (offset >= text.size()) return text.size();
  if (!follow_quotes) return line_end(text, offset);
  const size_t known = block_starts[std::min(offset / kBlockBytes, block_starts.size() - 1)];
  return known > offset ? known : known + record_end(text.substr(known), offset - known, layout.dialect);
}

void Files::File::follow_quotes_to(uint64_t offset) {
  const Source source = input->open();
  if (block_starts.empty()) block_starts.push_back(layout.body);
  while (block_starts.size() * kBlockBytes <= std::min(offset, bytes)) {
    const size_t last = block_starts.back();
    block_starts.push_back(record_start(source.text(), block_starts.size() * kBlockBytes, true));
    source.release(source.text().substr(last, block_starts.back() - last));
  }
}

std::vector<Range> Files::blocks(std::span<const Range> ranges, bool follow_quotes) {
  std::vector<uint64_t> sizes(size());
  parallel_for(ranges.size(), [&](size_t index) {
    File& file = opened(ranges[index].file);
    sizes[ranges[index].file] = file.bytes;
    if (follow_quotes) file.follow_quotes_to(ranges[index].end);
  });
  return cut_into_blocks(ranges, sizes);
}

void Files::split(const Range& block, bool follow_quotes, Records& records,
                  const std::function<void(const Source&, std::span<const int>)>& use) {
  const File& file = files_[block.file];
  const Source source = file.input->open();
  const size_t begin = file.record_start(source.text(), block.begin, follow_quotes);
  const size_t end = file.record_start(source.text(), block.end, follow_quotes);
  const std::string_view text = source.text().substr(begin, std::max(begin, end) - begin);
  source.check_utf8(text);
  if (const auto fault = records.split(text, file.layout.dialect, file.layout.names.size())) {
    if (fault->kind == Fault::Kind::UnclosedQuote && !follow_quotes) throw CutInsideQuotes();
    fail_data("{}: {}", source.place(fault->position), fault->message);
  }
  use(source, file.positions);
  source.release(text);
}

std::optional<Misfit> Files::find_misfit(size_t column, const Readings& readings) {
  std::vector<const Reading*> fitting;
  for (const Reading& reading : readings) {
    if (reading.type->id() != arrow::Type::STRING) fitting.push_back(&reading);
  }
  std::optional<Misfit> misfit;
  bool is_first_value = true;
  Records records(options_);
  for (size_t file = 0; file < size() && !misfit; ++file) {
    auto look = [&](const Source& source, std::span<const int> positions) {
      const std::span<const Cell> cells = records.column(positions[column]);
      for (size_t row = 0; row < cells.size() && !misfit; ++row) {
        if (cells[row].kind != Cell::Kind::Value) continue;
        std::erase_if(fitting,
                      [&](const Reading* reading) { return !reading->fits(trimmed(cells[row].text())); });
        const size_t offset = records.row_start(row) - source.text().data();
        if (fitting.empty()) misfit = {file, offset, std::string(cells[row].text()), is_first_value};
        is_first_value = false;
      }
    };
    // Most text shows itself in the first row, so the steps start small.
    for (uint64_t begin = 0; begin < bytes(file) && !misfit;) {
      const Range range{file, begin, begin + std::clamp<uint64_t>(begin, 1024, kBlockBytes)};
      for (const Range& block : blocks({&range, 1}, true)) split(block, true, records, look);
      begin = range.end;
    }
  }
  return misfit;
}

}  // namespace shoal::io::csv
