#include "core/ipc.h"

#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>

#include "core/errors.h"

namespace shoal {

Bytes to_stream(const arrow::Table& table) {
  constexpr int64_t kHeaders = 4096;
  const auto output = unwrap(
      arrow::io::BufferOutputStream::Create(arrow::util::ReferencedBufferSize(table).ValueOr(0) + kHeaders));
  auto options = arrow::ipc::IpcWriteOptions::Defaults();
  options.allow_64bit = true;
  const auto writer = unwrap(arrow::ipc::MakeStreamWriter(output, table.schema(), options));
  check(writer->WriteTable(table));
  check(writer->Close());
  return unwrap(output->Finish());
}

std::shared_ptr<arrow::Table> from_stream(const Bytes& bytes) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  return unwrap(unwrap(arrow::ipc::RecordBatchStreamReader::Open(
                           std::make_shared<arrow::io::BufferReader>(bytes), options))
                    ->ToTable());
}

}  // namespace shoal
