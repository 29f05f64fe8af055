// The public C++ API. What each verb and function computes is tested from Python.

#include <cmath>
#include <thread>

#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <gtest/gtest.h>

#include "shoal/shoal.h"

namespace shoal {
namespace {

/// Integer columns, each a name and a JSON list.
Table table_of(const std::vector<std::pair<std::string, std::string>>& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [name, json] : columns) {
    fields.push_back(arrow::field(name, arrow::int64()));
    arrays.push_back(arrow::json::ArrayFromJSONString(arrow::int64(), json).ValueOrDie());
  }
  return Table(arrow::Table::Make(arrow::schema(fields), arrays));
}

Table example() { return table_of({{"g", "[2, 2, 1, 1, 2]"}, {"v", "[3, 4, 3, 1, 1]"}}); }

/// Like `g: 2 1; total: 8 4`.
std::string shown(const Table& table) {
  const auto columns = table.to_arrow();
  std::string text;
  for (const std::string& name : table.columns()) {
    text += (text.empty() ? "" : "; ") + name + ":";
    for (int64_t row = 0; row < table.nrow(); ++row)
      text += " " + columns->GetColumnByName(name)->GetScalar(row).ValueOrDie()->ToString();
  }
  return text;
}

Error failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("Nothing failed.");
}

const void* values_of(const Table& table, const std::string& name) {
  return table.to_arrow()->GetColumnByName(name)->chunk(0)->data()->GetValues<int64_t>(1);
}

TEST(Expr, OperatorsSpellThePipelineLanguage) {
  const Expr x = col("x");
  EXPECT_EQ(((x + 1) * -x / 2.5 - x % 3).text(), "(x + 1) * -x / 2.5 - x % 3");
  EXPECT_EQ((x - (x - +x)).text(), "x - (x - +x)");
  EXPECT_EQ(((x < 1 || x >= 2) && !(x == "a")).text(), "(x < 1 or x >= 2) and not x == \"a\"");
  EXPECT_EQ(((x <= 1 && x > 0) || x != true).text(), "x <= 1 and x > 0 or x != true");
  EXPECT_EQ(call("in", {col("unit price"), list({1, null()})}).text(), "`unit price` in [1, null]");
  EXPECT_EQ(call("sum", {x, {"where", x > 0}}).text(), "sum(x, where = x > 0)");
}

TEST(Expr, IntegersKeepTheirWholeRange) {
  const Table limits = example().summarize({{"least", INT64_MIN}, {"most", UINT64_MAX}});
  EXPECT_EQ(shown(limits), "least: -9223372036854775808; most: 18446744073709551615");
}

TEST(Expr, ParsedTextMixesWithOperators) {
  const Expr range = parse("def range(x) = max(x) - min(x); range(v)");
  EXPECT_EQ(shown(example().group_by({col("g")}).summarize({{"twice", 2 * range}})), "g: 2 1; twice: 6 4");
}

TEST(Table, ColumnVerbs) {
  const Table table = example().query("head(2)");
  EXPECT_EQ(shown(table.mutate({{"w", col("v") + 1}, {"v", col("w") * 2}})), "g: 2 2; v: 8 10; w: 4 5");
  EXPECT_EQ(shown(table.select({col("v"), col("g") * -1})), "v: 3 4; g * -1: -2 -2");
  EXPECT_EQ(shown(table.drop({col("g")})), "v: 3 4");
  EXPECT_EQ(shown(table.rename({{"key", col("g")}})), "key: 2 2; v: 3 4");
}

TEST(Table, RowVerbsWorkWithinGroups) {
  const Expr v = col("v");
  const Table grouped = example().group_by({col("g")});
  EXPECT_EQ(shown(grouped.filter({v == call("max", {v})})), "g: 2 1; v: 4 3");
  EXPECT_EQ(shown(grouped.filter_groups({call("n") == 2})), "g: 1 1; v: 3 1");
  EXPECT_EQ(shown(grouped.sort({v})), "g: 2 2 1 1 2; v: 1 3 1 3 4");
  EXPECT_EQ(shown(grouped.cluster({v % 2})), "g: 2 2 1 1 2; v: 3 1 3 1 4");
  EXPECT_EQ(shown(grouped.distinct({v % 2})), "g: 2 2 1; v: 3 4 3");
  EXPECT_EQ(shown(grouped.apply("top", {Expr(1), v})), "g: 2 1; v: 4 3");
}

TEST(Table, GroupingLastsUntilAVerbRemovesIt) {
  const Table grouped = example().group_by({col("g"), {"order", "sort"}});
  EXPECT_EQ(grouped.mutate({{"v", 0}}).group_keys(), std::vector<std::string>{"g"});
  EXPECT_TRUE(grouped.ungroup().group_keys().empty());
  EXPECT_TRUE(grouped.count().group_keys().empty());
  EXPECT_EQ(shown(grouped.count()), "g: 1 2; n: 2 3");
}

TEST(Table, OtherTablesGoByName) {
  const Tables tables = {{"rates", table_of({{"g", "[1]"}, {"rate", "[7]"}})}};
  const std::string joined = "g: 1 1; v: 3 1; rate: 7 7";
  EXPECT_EQ(shown(example().query("join(rates, on = g)", tables)), joined);
  EXPECT_EQ(shown(example().join(tables.at("rates").collect(), {{"on", col("g")}})), joined);
}

TEST(Table, UntouchedColumnsAreNotCopied) {
  const auto values = arrow::json::ArrayFromJSONString(arrow::int64(), "[9, 2, 1, 2]").ValueOrDie()->Slice(1);
  const Table table(arrow::Table::Make(arrow::schema({arrow::field("g", arrow::int64())}), {values}));
  const void* original = values->data()->GetValues<int64_t>(1);
  const Tables tables = {{"rates", table_of({{"g", "[1]"}, {"rate", "[7]"}})}};
  EXPECT_EQ(values_of(table, "g"), original);
  EXPECT_EQ(values_of(table.query("group_by(g) | mutate(n = n()) | rename(key = g)"), "key"), original);
  EXPECT_EQ(values_of(table.query("join(rates, on = g, how = 'left')", tables), "g"), original);
  EXPECT_EQ(values_of(table.query("update(rates, on = g)", tables), "g"), original);
}

TEST(Table, ThreadsShareOne) {
  const Table grouped = example().group_by({col("g")});
  std::vector<std::string> results(4);
  std::vector<std::jthread> workers;
  workers.reserve(results.size());
  for (std::string& result : results)
    workers.emplace_back([&] { result = shown(grouped.query("summarize(total = sum(v))")); });
  workers.clear();
  EXPECT_EQ(results, std::vector<std::string>(4, "g: 2 1; total: 8 4"));
}

TEST(LazyTable, RunsWhenAskedAndSaysHow) {
  const LazyTable totals =
      example().lazy().group_by({col("g")}).summarize({{"total", call("sum", {col("v")})}});
  EXPECT_EQ(totals.schema()->field_names(), (std::vector<std::string>{"g", "total"}));
  EXPECT_EQ(shown(totals.collect()), "g: 2 1; total: 8 4");
  EXPECT_NE(totals.explain().find("2 groups: stream, because"), std::string::npos);
}

TEST(Table, GivesItsGroups) {
  const TableGroups groups = example().group_by({col("g")}).groups();
  EXPECT_EQ(shown(groups.keys()), "g: 2 1");
  EXPECT_EQ(shown(groups[0]), "g: 2 2 2; v: 3 4 1");
  EXPECT_EQ(shown(groups.find({1})), "g: 1 1; v: 3 1");
  EXPECT_STREQ(failure_of([&] { groups.find({7}); }).what(), "There is no group with g = 7.");
}

TEST(Expr, SurvivesEncoding) {
  const Expr expr = parse("def twice(a) = a + a; twice(v) * 1.5") + literal(arrow::MakeScalar(int8_t{3}));
  EXPECT_EQ(shown(example().select({{"z", Expr::decode(expr.encode())}})), "z: 12 15 12 6 6");
  EXPECT_THROW(Expr::decode(expr.encode().substr(0, 40)), Error);
  EXPECT_THROW(Expr(example()).encode(), Error);
}

struct Range {
  double least = INFINITY;
  double most = -INFINITY;
  void add(double x) { merge({x, x}); }
  void merge(const Range& later) { *this = {std::min(least, later.least), std::max(most, later.most)}; }
  double result() const { return most - least; }
};

TEST(Custom, AnAggregateWorksInExpressionsAndText) {
  const Function range = define_aggregate<Range>("value_range");
  const Table grouped = example().group_by({col("g")});
  EXPECT_EQ(shown(grouped.summarize({{"r", range(col("v"))}})), "g: 2 1; r: 3 2");
  EXPECT_EQ(shown(grouped.query("summarize(r = value_range(v, where = v > 3))")), "g: 2 1; r: 0 null");
  EXPECT_THROW(define_aggregate<Range>("sum"), Error);
}

TEST(Custom, ApplySeesEachGroupsRowsTogether) {
  const Expr reversed =
      apply("reversed",
            [](const GroupedColumns& groups) {
              arrow::ArrayVector rows;
              for (size_t group = 0; group + 1 < groups.starts.size(); ++group) {
                for (uint32_t row = groups.starts[group + 1]; row > groups.starts[group]; --row)
                  rows.push_back(groups.columns[0]->Slice(row - 1, 1));
              }
              return Applied{std::make_shared<arrow::ChunkedArray>(rows), true};
            },
            {col("v")});
  EXPECT_EQ(shown(example().group_by({col("g")}).mutate({{"v", reversed}})), "g: 2 2 1 1 2; v: 1 4 1 3 3");
}

TEST(Error, PointsIntoAnExpressionThatWasNeverText) {
  const Table table = table_of({{"price", "[1]"}});
  const Error error = failure_of([&] { table.summarize({{"total", call("sum", {col("prise")})}}); });
  EXPECT_EQ(error.kind(), Error::Kind::Query);
  EXPECT_STREQ(error.what(),
               "summarize: total = sum(prise)\n"
               "                       ^^^^^\n"
               "No column is named \"prise\". Did you mean \"price\"?");
}

TEST(Error, TellsTheQueryFromTheData) {
  const Table table = example();
  EXPECT_EQ(failure_of([] { return example().query("head("); }).kind(), Error::Kind::Query);
  EXPECT_EQ(failure_of([&] { table.apply("arrange", {col("v")}); }).kind(), Error::Kind::Query);
  EXPECT_EQ(failure_of([&] { table.mutate({col("v") * INT64_MAX}); }).kind(), Error::Kind::Data);
  EXPECT_EQ(failure_of([] { read({testing::TempDir() + "no/such.csv"}); }).kind(), Error::Kind::Data);
  EXPECT_EQ(shown(table), shown(example()));
}

TEST(Error, MalformedTablesAreRefused) {
  const auto one = example().to_arrow()->Slice(0, 1);
  const auto ragged = arrow::Table::Make(one->schema(), {one->column(0), example().to_arrow()->column(1)});
  EXPECT_THROW(Table{ragged}, Error);
  EXPECT_THROW(Table{std::shared_ptr<arrow::Table>()}, Error);
}

// Two literals in braces must not pass for a pair of iterators.
TEST(Error, NamesInQuotesAreNotColumns) { EXPECT_THROW(example().group_by({"g", "v"}), Error); }

TEST(Error, MalformedCallsAreRefused) {
  EXPECT_THROW(example().mutate({call("+")}), Error);
  EXPECT_THROW(example().mutate({call("not", {col("g"), col("v")})}), Error);
  EXPECT_THROW(example().sort({call("desc")}), Error);
  EXPECT_THROW(example().apply("join", {Expr(1)}), Error);
}

}  // namespace
}  // namespace shoal
