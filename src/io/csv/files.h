#pragma once

#include <deque>
#include <mutex>

#include "io/csv/layout.h"
#include "io/csv/readings.h"
#include "io/formats.h"

namespace shoal::io::csv {

/// Thrown where text that was cut at any line break turns out to have line breaks inside quotes.
struct CutInsideQuotes {};

/// The value of a column that refutes the last reading left, other than text.
struct Misfit {
  size_t file;
  size_t row_offset;
  std::string value;
  bool is_first_value;
};

/// Delimited files with the same columns, as records. A range of bytes stands for the records that start
/// after its first byte and not after its end, or from the very beginning.
class Files {
 public:
  Files(const std::vector<Input*>& inputs, const ReadOptions& options);

  size_t size() const { return files_.size(); }
  const std::string& name(size_t file) const { return files_[file].input->name(); }
  std::string place(size_t file, size_t offset) const;
  const Layout& layout(size_t file) { return opened(file).layout; }
  uint64_t bytes(size_t file) { return opened(file).bytes; }

  /// To be called before `split`. Following the quotes through a file takes one thread, so without that,
  /// blocks end at any line break.
  std::vector<Range> blocks(std::span<const Range> ranges, bool follow_quotes);

  /// Splits a block's records, and calls `use(source, positions)`, where a column of the first file is the
  /// cell `positions[column]` of each record. Threads may call it at once.
  void split(const Range& block, bool follow_quotes, Records& records,
             const std::function<void(const Source&, std::span<const int>)>& use);

  std::optional<Misfit> find_misfit(size_t column, const Readings& readings);

 private:
  struct File {
    Input* input = nullptr;
    std::mutex mutex;
    Layout layout;
    uint64_t bytes = 0;
    std::vector<int> positions;
    std::vector<size_t> block_starts;  // of the records, as far as the quotes have been followed

    size_t record_start(std::string_view text, uint64_t offset, bool follow_quotes) const;
    void follow_quotes_to(uint64_t offset);
  };

  File& opened(size_t index);

  const ReadOptions& options_;
  std::deque<File> files_;  // which cannot move
};

}  // namespace shoal::io::csv
