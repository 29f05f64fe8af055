// Any text is a pipeline or an Error.

#include <cstdint>

#include "lang/parser.h"
#include "shoal/error.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    shoal::parse_pipeline({reinterpret_cast<const char*>(data), size});
  } catch (const shoal::Error& error) {
    if (error.kind() != shoal::Error::Kind::Query) throw;
  }
  return 0;
}
