#include "core/encoding.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>

namespace shoal {

void Encoder::put(const std::shared_ptr<arrow::Schema>& schema) {
  put(unwrap(arrow::ipc::SerializeSchema(*schema))->ToString());
}

void fail_damaged() { fail_data("These bytes are damaged, or come from another version of Shoal."); }

std::string_view Decoder::take(size_t size) {
  if (size > rest_.size()) fail_damaged();
  return std::exchange(rest_, rest_.substr(size)).substr(0, size);
}

void Decoder::get(std::shared_ptr<arrow::Schema>& schema) {
  arrow::io::BufferReader input(arrow::Buffer::FromString(next<std::string>()));
  arrow::ipc::DictionaryMemo dictionaries;
  schema = unwrap(arrow::ipc::ReadSchema(&input, &dictionaries));
}

}  // namespace shoal
