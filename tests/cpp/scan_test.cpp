// Reading and writing in parts gives what reading and writing whole does.

#include "io/scan.h"

#include <filesystem>
#include <fstream>
#include <random>

#include <arrow/array.h>
#include <arrow/builder.h>
#include <arrow/io/file.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/io_util.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <parquet/arrow/writer.h>

#include "core/dictionary.h"
#include "core/errors.h"
#include "io/io.h"
#include "io/writer.h"

namespace shoal::io {
namespace {

using Names = std::vector<std::string>;
using TablePointer = std::shared_ptr<arrow::Table>;
using testing::HasSubstr;

// More than types are guessed from.
std::string many(const std::string& line) {
  std::string lines;
  while (lines.size() < 140'000) lines += line;
  return lines;
}

TablePointer one_column(const DataType& type, const std::string& json) {
  return arrow::Table::Make(arrow::schema({arrow::field("x", type)}),
                            {unwrap(arrow::json::ArrayFromJSONString(type, json))});
}

TablePointer joined(const std::vector<TablePointer>& tables) {
  return unwrap(arrow::ConcatenateTables(tables));
}

TablePointer random_table(int rows) {
  std::mt19937 random(1);
  arrow::Int64Builder whole;
  arrow::DoubleBuilder real;
  arrow::StringBuilder text;
  arrow::ListBuilder list(arrow::default_memory_pool(), std::make_shared<arrow::Int64Builder>());
  for (int row = 0; row < rows; ++row) {
    check(random() % 7 == 0 ? whole.AppendNull() : whole.Append(row));
    check(real.Append(static_cast<double>(random()) / 3));
    check(text.Append(std::string(100, static_cast<char>('a' + random() % 5))));
    check(list.Append());
    check(static_cast<arrow::Int64Builder*>(list.value_builder())
              ->AppendValues(std::vector<int64_t>(row % 3, row)));
  }
  return arrow::Table::Make(
      arrow::schema(
          {{"whole", whole.type()}, {"real", real.type()}, {"text", text.type()}, {"list", list.type()}}),
      {unwrap(whole.Finish()), unwrap(real.Finish()), unwrap(text.Finish()), unwrap(list.Finish())});
}

struct Outcome {
  TablePointer table;
  Names warnings;
  std::string error;
};

// As a query does it.
TablePointer in_parts(Scan& scan, size_t bytes, bool backward) {
  while (true) {
    const Names columns = scan.schema()->field_names();
    try {
      std::vector<Part> parts = scan.parts(columns, bytes);
      std::vector<TablePointer> tables(parts.size());
      for (size_t step = 0; step < parts.size(); ++step) {
        const size_t index = backward ? parts.size() - 1 - step : step;
        tables[index] = scan.read(parts[index], columns);
      }
      return joined(tables);
    } catch (const Scan::Revised&) {
      continue;
    } catch (const Error&) {
      if (!scan.settle(columns)) throw;
    }
  }
}

// Each part is read by a copy.
TablePointer by_workers(Scan& scan, size_t bytes) {
  while (true) {
    const Names columns = scan.schema()->field_names();
    std::vector<TablePointer> tables;
    Names reports;
    try {
      for (const Part& part : scan.parts(columns, bytes)) {
        Scan worker = Scan::decode(scan.encode());
        try {
          tables.push_back(worker.read(part, columns));
        } catch (const Scan::Revised&) {
          tables.clear();
        }
        reports.push_back(worker.encode());
      }
    } catch (const Error&) {
      if (!scan.settle(columns)) throw;
      continue;
    }
    if (std::ranges::count_if(reports, [&](const std::string& report) { return scan.adopt(report); }) == 0)
      return joined(tables);
  }
}

class Files : public testing::Test {
 protected:
  std::string path(const std::string& name) const { return directory_->path().ToString() + name; }

  std::string save(const std::string& name, const std::string& content) const {
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }

  // Returns what all ways to read agree on.
  static Outcome read_every_way(const Names& paths, ReadOptions options = {}, size_t bytes = 30'000) {
    auto outcome_of = [&](const std::function<TablePointer()>& work) {
      Outcome outcome;
      options.warn = [&](const std::string& message) { outcome.warnings.push_back(message); };
      try {
        outcome.table = work();
      } catch (const Error& error) {
        outcome.error = error.what();
      }
      return outcome;
    };
    const Outcome whole = outcome_of([&] { return read(paths, options); });
    for (const std::string way : {"forward", "backward", "settled", "workers"}) {
      SCOPED_TRACE(way);
      const Outcome parts = outcome_of([&] {
        Scan scan(paths, options);
        if (way == "workers") return by_workers(scan, bytes);
        while (way == "settled" && scan.settle(scan.schema()->field_names())) {
        }
        const uint64_t revision = scan.revision();
        const TablePointer table = in_parts(scan, bytes, way == "backward");
        EXPECT_TRUE(way != "settled" || scan.revision() == revision);
        return table;
      });
      EXPECT_EQ(parts.error, whole.error);
      EXPECT_EQ(parts.warnings, whole.warnings);
      if (!parts.table || !whole.table) continue;
      EXPECT_EQ(parts.table->schema()->ToString(true), whole.table->schema()->ToString(true));
      EXPECT_TRUE(parts.table->Equals(*whole.table));
    }
    return whole;
  }

  static std::string types(const Outcome& outcome) {
    if (!outcome.table) return outcome.error;
    std::string text;
    for (const auto& field : outcome.table->fields())
      text += (text.empty() ? "" : " ") + field->type()->ToString();
    return text;
  }

 private:
  std::unique_ptr<arrow::internal::TemporaryDir> directory_ =
      unwrap(arrow::internal::TemporaryDir::Make("shoal-"));
};

TEST_F(Files, LateRowsReviseTheTypesOfDelimitedText) {
  const std::string start = "a\tb\n";
  for (const auto& [rows, expected] : std::vector<std::pair<std::string, std::string>>{
           {many("1000\t2000\r\n") + "1\t2.5", "int64 double"},
           {many("1000\t2000\n") + "0420\tNA\n\t\n", "string int64"},
           {many("1000000\t\n") + "NA\tNA\n1\tx\n", "int64 string"},
           {many("1000\t1.234\n") + "0,5\t1.234\n", "double string"},
           {"0,5\t1.234\n" + many("1000\t1.234\n") + "x\t1.234\n", "string double"},
           {many("1\t01/02/2024\n") + "1\t01/31/2024\n", "int64 date32[day]"},
           {many("-1000\t2000\n") + "18446744073709551615\t18446744073709551615\n", "string uint64"},
           {many("1000\t2000\t\n") + "1\t2\t3\n", "int64 int64 int64"},
           {many("1000\tplain\n") + many("1\t\"x\ny\tz\n\"\n"), "int64 string"},
           {many("1000\t\"x\r\ny\tz\"\r\n"), "int64 string"},
       }) {
    SCOPED_TRACE(rows.substr(rows.size() - 30));
    EXPECT_EQ(types(read_every_way({save("a.tsv", start + rows)})), expected);
  }
}

TEST_F(Files, ANoteNamesTheLateValueThatMadeText) {
  const Outcome outcome = read_every_way({save("a.csv", "a\n" + many("10000000\n") + "oops\nagain\n")});
  EXPECT_THAT(outcome.table->schema()->ToString(true), HasSubstr("shoal.why_text"));
  EXPECT_THAT(outcome.table->field(0)->ToString(true), HasSubstr("holds \"oops\""));
}

TEST_F(Files, LateErrorsHaveTheirLines) {
  const std::string start = "a,b\n" + many("1000,2000\n");
  EXPECT_THAT(read_every_way({save("a.csv", start + "1\n")}).error, HasSubstr("line 14002: Expected 2"));
  EXPECT_THAT(read_every_way({save("a.csv", start + "1,\"x\n" + many("1,2\n"))}).error,
              HasSubstr("line 14002: The quote"));
  EXPECT_THAT(read_every_way({save("a.csv", start + "1,x\n")}, {.types = {{"b", "int"}}}).error,
              HasSubstr("line 14002: \"x\""));
  EXPECT_THAT(read_every_way({save("a.jsonl", many("{\"a\": 10}\n") + "{\"a\": \"x\"}\n{\"a\": 1}\n")}).error,
              HasSubstr("line 14001: JSON parse error: Column(/a) changed from number to string"));
}

TEST_F(Files, AChosenTypeWaitsForTheValueThatEndsADoubt) {
  const std::string file = save("a.csv", "a\n" + many("01/02/2024\n") + "31/01/2024\n");
  EXPECT_EQ(types(read_every_way({file}, {.types = {{"a", "date"}}})), "date32[day]");
  EXPECT_EQ(types(read_every_way({save("b.csv", "a;b\n1;2\n")}, {.types = {{"a", "float"}}})),
            "double int64");
}

TEST_F(Files, LateObjectsReviseTheTypesOfJsonLines) {
  for (const auto& [first, last, expected] : std::vector<std::array<std::string, 3>>{
           {R"({"a": 1, "b": null})", R"({"a": 0.5, "b": true, "c": "x"})", "double bool string"},
           {R"({"a": "2024-01-31"})", R"({"a": "2024-01-31T10:00:00"})", "timestamp[us]"},
           {R"({"a": "2024-01-31T10:00:00"})", R"({"a": "soon"})", "string"},
           {R"({"a": [], "b": {"c": 1}})", R"({"a": [null, 1], "b": {"d": 1}})",
            "list<item: int64> struct<c: int64, d: int64>"},
           {R"({"a": 1000000000})", R"({"a": 18446744073709551615})", "uint64"},
           {R"({"a": 9007199254740993})", R"({"a": 0.5})", "double"},
           {"{\"a\": [\n{\"b\": 1},\n{\"b\": 2}\n]}", "{}", "list<item: struct<b: int64>>"},
       }) {
    SCOPED_TRACE(last);
    EXPECT_EQ(types(read_every_way({save("a.jsonl", many(first + "\n").append(last))})), expected);
  }
}

TEST_F(Files, TheOptionColumnsMayNameOneThatComesLate) {
  const std::string file = save("a.jsonl", many("{\"a\": 1000000}\n") + "{\"b\": true}");
  EXPECT_EQ(types(read_every_way({file}, {.columns = {"b"}})), "bool");
}

TEST_F(Files, OneRowGroupOrBatchIsCutIntoPartsOfTheRightSize) {
  const TablePointer table = random_table(3000);
  for (const std::string name : {"a.parquet", "a.arrow", "a.arrows", "a.arrows.zst", "a.jsonl.gz"}) {
    SCOPED_TRACE(name);
    write(*table, path(name), {});
    EXPECT_TRUE(read_every_way({path(name)}).table->Equals(*table));
    Scan scan({path(name)}, {});
    const std::vector<Part> parts = scan.parts({"text"}, 50'000);
    EXPECT_THAT(parts.size(), testing::AllOf(testing::Ge(7), testing::Le(12)));
    for (const Part& part : parts) {
      const auto bytes =
          static_cast<double>(unwrap(arrow::util::ReferencedBufferSize(*scan.read(part, {"text"}))));
      EXPECT_NEAR(bytes, static_cast<double>(part.bytes), 20'000);
    }
    int64_t rows = 0;
    for (const Part& part : scan.parts({}, 1000)) rows += scan.read(part, {})->num_rows();
    EXPECT_EQ(rows, table->num_rows());
  }
}

TEST_F(Files, SmallFilesAreBundledAndWidened) {
  write(*one_column(arrow::int32(), "[1, 2]"), path("a.parquet"), {});
  write(*one_column(arrow::int8(), "[]"), path("b.arrow"), {});
  save("c.csv", "x\n3\n");
  save("d.csv", "x\n4.5\n");
  EXPECT_TRUE(
      read_every_way({path("*")}, {}, 1).table->Equals(*one_column(arrow::float64(), "[1, 2, 3, 4.5]")));
  EXPECT_EQ(Scan({path("*")}, {}).parts({"x"}, 1000).size(), 1);
  EXPECT_EQ(Scan({path("b.arrow")}, {}).parts({"x"}, 1000).size(), 1);
}

TEST_F(Files, ALateTimeFromSparkRevisesTheUnit) {
  const TablePointer table =
      one_column(arrow::timestamp(arrow::TimeUnit::MICRO), R"(["2024-01-01", null, "9999-12-31"])");
  const auto settings =
      parquet::ArrowWriterProperties::Builder().enable_deprecated_int96_timestamps()->build();
  check(parquet::arrow::WriteTable(*table, arrow::default_memory_pool(),
                                   unwrap(arrow::io::FileOutputStream::Open(path("a.parquet"))), 1,
                                   parquet::default_writer_properties(), settings));
  const Outcome outcome = read_every_way({path("a.parquet")}, {}, 1);
  EXPECT_TRUE(outcome.table->Equals(*table));
  EXPECT_EQ(outcome.warnings.size(), 1);
}

TEST_F(Files, LargeCompressedTextIsSpooledWithoutAName) {
  arrow::StringBuilder text;
  for (int row = 0; row < 2000; ++row) check(text.Append(std::string(10'000, 'x')));
  const TablePointer table = arrow::Table::Make(arrow::schema({{"x", text.type()}}), {unwrap(text.Finish())});
  write(*table, path("a.csv.zst"), {});
  std::filesystem::create_directory(path("spool"));
  Scan scan({path("a.csv.zst")}, {}, path("spool"));
  EXPECT_TRUE(std::filesystem::is_empty(path("spool")));
  EXPECT_TRUE(in_parts(scan, 3'000'000, false)->Equals(*table));
  EXPECT_THAT([&] { Scan({path("a.csv.zst")}, {}, path("none")); },
              testing::ThrowsMessage<Error>(HasSubstr("temporary file")));
}

TEST_F(Files, AFileThatChangesIsAnError) {
  Scan scan({save("a.csv", "a\n" + many("1\n"))}, {});
  save("a.csv", "a\n1\n");
  EXPECT_THAT([&] { scan.read(scan.whole(), {"a"}); },
              testing::ThrowsMessage<Error>(HasSubstr("has changed")));
}

TEST_F(Files, AppendedTablesAreOneFile) {
  const TablePointer table = random_table(1000);
  for (const std::string name : {"a.parquet", "a.arrow", "a.arrows", "a.jsonl", "a.csv.gz"}) {
    SCOPED_TRACE(name);
    Writer writer(path(name), table->schema(), {});
    for (const auto& [row, count] : {std::pair{0, 0}, {0, 1}, {1, 600}, {601, 399}})
      writer.append(*table->Slice(row, count));
    EXPECT_TRUE(writer.can_be_undone());
    EXPECT_FALSE(std::filesystem::exists(path(name)));
    writer.commit();
    write(*table, path("whole-" + name), {});
    EXPECT_TRUE(read({path(name)}, {})->Equals(*read({path("whole-" + name)}, {})));
  }
  EXPECT_FALSE(Writer("-", table->schema(), {}).can_be_undone());
}

TEST_F(Files, DictionariesMayDifferBetweenAppendedTables) {
  const DataType type = arrow::dictionary(arrow::int32(), arrow::utf8());
  for (const std::string name : {"a.parquet", "a.arrow", "a.arrows"}) {
    SCOPED_TRACE(name);
    Writer writer(path(name), arrow::schema({{"x", type}}), {});
    for (const char* values : {"[null]", R"(["b", "a"])", R"(["c", "b", null])"})
      writer.append(*one_column(type, values));
    writer.commit();
    EXPECT_TRUE(decoded(read({path(name)}, {})->column(0))
                    ->Equals(one_column(arrow::utf8(), R"([null, "b", "a", "c", "b", null])")->column(0)));
  }
}

}  // namespace
}  // namespace shoal::io
