#include "io/scan.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include <arrow/table.h>

#include "core/errors.h"
#include "core/threads.h"
#include "io/coverage.h"
#include "io/formats.h"
#include "io/io.h"
#include "io/text.h"

namespace shoal::io {
namespace {

using SchemaPointer = std::shared_ptr<arrow::Schema>;

// Consecutive files that one reader reads.
struct Run {
  size_t first;
  size_t end;
  std::unique_ptr<FormatReader> reader;
  std::string guesses = {};  // those that the scan's schema stands for
};

bool share_types(Format first, Format next) {
  return is_delimited(first) ? is_delimited(next) : first == Format::JsonLines && next == first;
}

template <class Coder, class Options>
void code_options(Coder& coder, Options& options) {
  coder(options.format, options.columns, options.encoding, options.delimiter, options.quote, options.decimal,
        options.skip, options.header, options.trim, options.empty_rows, options.types, options.null_values,
        options.date_format);
}

TablePointer selected(const arrow::Table& table, const Names& columns) {
  return unwrap(table.SelectColumns(field_indices(*table.schema(), columns)));
}

}  // namespace

struct Scan::State {
  State(ReadOptions reading_options, const std::string& spool_directory)
      : options(std::move(reading_options)), spool(spool_directory) {}

  void make_runs() {
    for (size_t first = 0; first < inputs.size(); first = runs.back().end) {
      const Format format = inputs[first].format();
      std::vector<Input*> files = {&inputs[first]};
      for (size_t next = first + 1; next < inputs.size() && share_types(format, inputs[next].format());
           ++next) {
        files.push_back(&inputs[next]);
      }
      runs.push_back({first, first + files.size(),
                      is_delimited(format)          ? delimited_reader(files, options)
                      : format == Format::JsonLines ? json_lines_reader(files, options)
                      : format == Format::Parquet   ? parquet_reader(inputs[first])
                                                    : ipc_reader(inputs[first])});
    }
  }

  Part whole() const { return {{0, 0}, {inputs.size(), 0}}; }

  std::span<Run> runs_in(const Part& part) {
    return {
        std::ranges::partition_point(runs, [&](const Run& run) { return run.end <= part.begin.file; }),
        std::ranges::partition_point(runs, [&](const Run& run) { return Position{run.first} < part.end; })};
  }

  SchemaPointer unified_schema() {
    std::vector<SchemaPointer> schemas(runs.size());
    parallel_for(runs.size(), [&](size_t run) { schemas[run] = runs[run].reader->schema(); });
    const std::string& first = inputs.front().name();
    SchemaPointer unified;
    for (size_t run = 0; run < runs.size(); ++run) {
      const std::string& name = inputs[runs[run].first].name();
      SchemaPointer own = schemas[run];
      if (!is_delimited(inputs[runs[run].first].format()))
        check_named_columns(name, own->field_names(), options);
      if (!options.columns.empty()) own = select_fields(*own, options.columns);
      if (!unified) unified = own;
      if (unified->Equals(*own)) continue;
      check_same_columns(first, unified->field_names(), name, own->field_names());
      const auto wider = arrow::UnifySchemas({unified, own}, arrow::Field::MergeOptions::Permissive());
      if (!wider.ok())
        fail_data("{} does not match {}: {}", name, first, printable(wider.status().message()));
      unified = *wider;
    }
    return unified;
  }

  // Catches up with the readers' guesses, and says whether there were new ones.
  bool revise(std::span<Run> some) {
    auto is_current = [](const Run& run) { return run.guesses == run.reader->guesses(); };
    if (schema && std::ranges::all_of(some, is_current)) return false;
    const SchemaPointer revised = unified_schema();
    for (Run& run : runs) run.guesses = run.reader->guesses();
    seen.clear();
    seen_rows.clear();
    kept = nullptr;
    const std::lock_guard lock(schema_mutex);
    schema = revised;
    ++revision;
    return true;
  }

  std::vector<TablePointer> read_runs(const Part& part, const Names& columns) {
    const std::span<Run> some = runs_in(part);
    std::vector<TablePointer> tables(some.size());
    parallel_for(some.size(), [&](size_t index) {
      const Run& run = some[index];
      std::vector<Range> ranges;
      for (size_t file = std::max(run.first, part.begin.file); file < run.end && Position{file} < part.end;
           ++file) {
        ranges.push_back({file - run.first, file == part.begin.file ? part.begin.offset : 0,
                          file == part.end.file ? part.end.offset : Range::kEnd});
      }
      tables[index] = selected(*run.reader->read(ranges, columns), columns);
    });
    return tables;
  }

  void note_seen(const Part& part, const Names& columns) {
    cover(seen_rows, part);
    for (const std::string& column : columns) cover(seen[column], part);
  }

  bool has_seen(const Part& part, const Names& columns) {
    return covers(seen_rows, part) && std::ranges::all_of(columns, [&](const std::string& column) {
             return covers(seen[column], part);
           });
  }

  std::vector<Part> parts(const Names& columns, size_t bytes) {
    std::vector<std::vector<Extent>> extents(runs.size());
    parallel_for(runs.size(), [&](size_t run) { extents[run] = runs[run].reader->extents(columns); });
    const double most = std::max(1.0, static_cast<double>(bytes));
    std::vector<Part> result = {whole()};
    for (size_t run = 0; run < runs.size(); ++run) {
      for (const auto& [range, size] : extents[run]) {
        const uint64_t length = range.end - range.begin;
        if (length == 0) continue;
        const auto step = std::max<uint64_t>(
            1, std::ceil(static_cast<double>(length) / std::max(1.0, std::ceil(size / most))));
        for (uint64_t done = 0; done < length; done += step) {
          const auto more = static_cast<uint64_t>(std::ceil(
              size * static_cast<double>(std::min(step, length - done)) / static_cast<double>(length)));
          if (result.back().bytes > 0 && result.back().bytes + more > bytes) {
            result.back().end = {runs[run].first + range.file, range.begin + done};
            result.push_back({result.back().end, whole().end});
          }
          result.back().bytes += more;
        }
      }
    }
    return result;
  }

  // The parts to read in order to check guesses.
  std::vector<Part> guessed_parts(const Names& columns) {
    constexpr size_t kBytes = 16 << 20;
    auto is_guessed = [](const Run& run) { return !run.reader->guesses().empty(); };
    if (std::ranges::none_of(runs, is_guessed)) return {};
    return parts(columns, kBytes);
  }

  // Gives the warnings that are new. Their receiver may use the scan, so the lock is given up first.
  void warn(std::unique_lock<std::mutex>& lock, const Names& columns) {
    Names complete;
    for (const std::string& column : columns) {
      if (covers(seen[column], whole()) && warned_columns.insert(column).second) complete.push_back(column);
    }
    const bool saw_all_rows = covers(seen_rows, whole());
    if (is_silent || (!warned.empty() && complete.empty() && !saw_all_rows)) return;
    Names messages;
    for (const Run& run : runs) {
      for (const std::string& message : run.reader->warnings(complete, saw_all_rows)) {
        if (warned.insert(message).second) messages.push_back(message);
      }
    }
    warned.emplace();
    lock.unlock();
    for (const std::string& message : messages) {
      if (options.warn) {
        options.warn(message);
      } else {
        fmt::print(stderr, "warning: {}\n", message);
      }
    }
  }

  ReadOptions options;
  Spool spool;
  std::deque<Input> inputs;  // which cannot move
  bool is_silent = false;

  // Each read uses all threads, so they take turns. This guards all below.
  std::mutex mutex;
  std::vector<Run> runs;
  // Since the last revision.
  std::map<std::string, Coverage> seen;
  Coverage seen_rows;
  // The first rows, if they were read before they were asked for.
  TablePointer kept;
  Position kept_end;
  std::set<std::string> warned_columns;
  std::set<std::string> warned;  // and the empty text, once the warnings about the files have been given

  // Either mutex lets these be read, so that asking for them never waits for a part.
  std::mutex schema_mutex;
  SchemaPointer schema;
  uint64_t revision = 0;
};

Scan::Scan(std::unique_ptr<State> state) : state_(std::move(state)) {}
Scan::Scan(Scan&&) noexcept = default;
Scan::~Scan() = default;

Scan::Scan(const std::vector<std::string>& paths, const ReadOptions& options,
           const std::string& spool_directory)
    : state_(std::make_unique<State>(options, spool_directory)) {
  if (paths.empty()) fail_query("There is no file to read: the list of paths is empty.");
  check_marks(options.delimiter, options.quote, options.decimal);
  State& state = *state_;
  auto& inputs = state.inputs;
  for (const std::string& path : list_files(paths)) inputs.emplace_back(path, state.options, state.spool);
  parallel_for(inputs.size(), [&](size_t file) { inputs[file].open(); });
  if (!options.types.empty() && std::ranges::none_of(inputs, is_delimited, &Input::format)) {
    fail_query("The option types is for CSV and TSV, but {} has types of its own. Cast in the pipeline.",
               inputs.front().name());
  }
  state.make_runs();
  std::vector<TablePointer> tables(state.runs.size());
  parallel_for(tables.size(), [&](size_t run) { tables[run] = state.runs[run].reader->start(); });
  try {
    state.revise(state.runs);
  } catch (const Error&) {
    // A column that seems to be missing, or not to match, may turn up or widen further on.
    for (const Part& part : state.guessed_parts({})) state.read_runs(part, {});
    state.revise(state.runs);
    tables.front() = nullptr;
  }
  const Names columns = state.schema->field_names();
  if (tables.size() == 1 && tables.front()) {
    state.kept = concatenated({selected(*tables.front(), columns)}, state.schema);
    state.kept_end = state.whole().end;
  }
  std::unique_lock lock(state.mutex);
  state.warn(lock, {});
}

SchemaPointer Scan::schema() const {
  const std::lock_guard lock(state_->schema_mutex);
  return state_->schema;
}

uint64_t Scan::revision() const {
  const std::lock_guard lock(state_->schema_mutex);
  return state_->revision;
}

Part Scan::whole() const { return state_->whole(); }

std::vector<Part> Scan::parts(const Names& columns, size_t bytes) const {
  const std::lock_guard lock(state_->mutex);
  return state_->parts(columns, bytes);
}

TablePointer Scan::read(const Part& part, const Names& columns) {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  const bool is_first = part.begin == Position{};
  TablePointer table = std::exchange(state.kept, nullptr);
  if (table && is_first && part.end == state.kept_end) {
    table = selected(*table, columns);
    if (table->num_columns() != select_fields(*state.schema, columns)->num_fields()) table = nullptr;
  } else {
    table = nullptr;
  }
  bool is_revised = false;
  if (!table) {
    const std::vector<TablePointer> tables = state.read_runs(part, columns);
    is_revised = state.revise(state.runs_in(part));
    table = concatenated(tables, select_fields(*state.schema, columns));
  }
  state.note_seen(part, columns);
  if (is_revised) {
    if (is_first) std::tie(state.kept, state.kept_end) = std::tie(table, part.end);
    throw Revised();
  }
  state.warn(lock, columns);
  return table;
}

bool Scan::settle(const Names& columns) {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  const uint64_t before = state.revision;
  const std::vector<Part> parts = state.guessed_parts(columns);
  if (state.kept) state.note_seen({{}, state.kept_end}, state.kept->ColumnNames());
  while (!parts.empty() && !state.has_seen(state.whole(), columns)) {
    for (const Part& part : parts) {
      if (state.has_seen(part, columns)) continue;
      state.read_runs(part, columns);
      state.revise(state.runs_in(part));
      state.note_seen(part, columns);
    }
  }
  const bool is_revised = state.revision != before;
  state.warn(lock, columns);
  return is_revised;
}

bool Scan::is_shareable() const { return std::ranges::all_of(state_->inputs, &Input::is_shareable); }

std::string Scan::encode() const {
  State& state = *state_;
  const std::lock_guard lock(state.mutex);
  Encoder files;
  code_options(files, state.options);
  files(state.inputs.size());
  for (const Input& input : state.inputs) input.encode(files);
  Encoder encoder;
  encoder(files(state.schema).bytes);
  for (const Run& run : state.runs) encoder(run.reader->guesses(), run.reader->findings());
  return encoder(state.seen, state.seen_rows).bytes;
}

Scan Scan::decode(std::string_view bytes, const std::string& spool_directory) {
  Decoder decoder(bytes);
  const auto description = decoder.next<std::string>();
  Decoder files(description);
  auto state = std::make_unique<State>(ReadOptions(), spool_directory);
  state->is_silent = true;
  code_options(files, state->options);
  for (auto left = files.next<size_t>(); left > 0; --left) {
    state->inputs.emplace_back(files, state->options, state->spool);
  }
  files(state->schema);
  state->make_runs();
  for (Run& run : state->runs) {
    decoder(run.guesses);
    run.reader->adopt(run.guesses, decoder.next<std::string>());
  }
  decoder(state->seen, state->seen_rows);
  return Scan(std::move(state));
}

bool Scan::adopt(std::string_view bytes) {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  Decoder decoder(bytes);
  decoder.next<std::string>();
  bool is_same = true;
  for (const Run& run : state.runs) {
    const auto guesses = decoder.next<std::string>();
    run.reader->adopt(guesses, decoder.next<std::string>());
    is_same = is_same && guesses == run.reader->guesses();
  }
  const bool is_revised = state.revise(state.runs);
  if (!is_same) return is_revised;
  for (const auto& [column, coverage] : decoder.next<std::map<std::string, Coverage>>()) {
    for (const Part& part : coverage) cover(state.seen[column], part);
  }
  for (const Part& part : decoder.next<Coverage>()) cover(state.seen_rows, part);
  state.warn(lock, state.schema->field_names());
  return is_revised;
}

TablePointer read(const std::vector<std::string>& paths, const ReadOptions& options) {
  Scan scan(paths, options);
  while (true) {
    try {
      return scan.read(scan.whole(), scan.schema()->field_names());
    } catch (const Scan::Revised&) {  // NOLINT(bugprone-empty-catch): the scan has kept the rows
    }
  }
}

}  // namespace shoal::io
