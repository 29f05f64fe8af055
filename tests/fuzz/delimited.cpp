// Any bytes are a sound table or an Error, and reading them in parts gives the same table.

#include <cstdlib>
#include <sys/mman.h>
#include <unistd.h>

#include <arrow/compare.h>
#include <arrow/table.h>

#include "core/errors.h"
#include "io/io.h"
#include "io/scan.h"
#include "shoal/threads.h"

namespace shoal::io {
namespace {

// One for each bit of the input's first two bytes.
constexpr std::pair<const char*, const char*> kOptions[] = {
    {"header", "false"},
    {"decimal", ","},
    {"quote", "none"},
    {"trim", "false"},
    {"skip", "1"},
    {"delimiter", ";"},
    {"empty_rows", "false"},
    {"null_values", "-"},
    {"types", "a=int8"},
    {"types", "a=date"},
    {"types", "b=decimal(5, 2)"},
    {"types", "b=float32"},
    {"types", "c=time"},
    {"types", "c=timestamp"},
    {"date_format", "%d/%m/%y"},
    {"delimiter", " "},
};

std::shared_ptr<arrow::Table> in_parts(Scan& scan, size_t bytes) {
  const std::vector<std::string> columns = scan.schema()->field_names();
  std::vector<std::shared_ptr<arrow::Table>> tables;
  for (const Part& part : scan.parts(columns, bytes)) tables.push_back(scan.read(part, columns));
  return unwrap(arrow::ConcatenateTables(tables));
}

void check_text(std::string_view text, unsigned choices) {
  static const int file = memfd_create("delimited", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, text.data(), text.size(), 0) != std::ssize(text)) std::abort();
  const std::string path = fmt::format("/proc/self/fd/{}", file);
  ReadOptions options{.format = "csv", .warn = [](const std::string& /*message*/) {}};
  for (const auto& [name, value] : kOptions) {
    if (std::exchange(choices, choices / 2) % 2 == 1) options.set(name, value);
  }
  std::optional<Scan> scan;
  try {
    scan.emplace(std::vector{path}, options);
    scan->settle(scan->schema()->field_names());
  } catch (const Error&) {
    return;
  }
  const auto whole = scan->read(scan->whole(), scan->schema()->field_names());
  check(whole->ValidateFull());
  if (!in_parts(*scan, 1 + text.size() / 2)->Equals(*whole, arrow::EqualOptions().nans_equal(true)))
    std::abort();
}

}  // namespace
}  // namespace shoal::io

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (shoal::threads() > 1) shoal::set_threads(1);
  if (size >= 2)
    shoal::io::check_text({reinterpret_cast<const char*>(data) + 2, size - 2}, data[0] + 256 * data[1]);
  return 0;
}
