// The short examples of docs/cpp.md, word for word, and what they give.

#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "shoal/shoal.h"

namespace {

namespace fn = shoal::fn;
using shoal::Argument, shoal::col, shoal::Expr, shoal::Table;

Table make_sales() {
  using arrow::json::ArrayFromJSONString;
  return Table(arrow::Table::Make(arrow::schema({{"shop", arrow::utf8()}, {"amount", arrow::int64()}}),
                                  {ArrayFromJSONString(arrow::utf8(), R"(["b", "a", "b"])").ValueOrDie(),
                                   ArrayFromJSONString(arrow::int64(), "[1, 2, 4]").ValueOrDie()}));
}

class Manual : public testing::Test {
 protected:
  void expect_same(const Table& table, std::string_view pipeline) const {
    EXPECT_EQ(table.to_text(), sales.query(pipeline).to_text());
  }

  const Table sales = make_sales();
};

TEST_F(Manual, VerbsMeanWhatTheyDoInText) {
  const Expr amount = col("amount");
  const Table by_shop = sales.group_by({col("shop")});
  const Table shares = by_shop.mutate({{"share", amount / fn::sum(amount)}});
  const Table large = by_shop.summarize({{"large", fn::n(Argument("where", amount > 1))}});
  const Table best = by_shop.query("top(1, amount) | ungroup()");

  expect_same(shares, "group_by(shop) | mutate(share = amount / sum(amount))");
  expect_same(large, "group_by(shop) | summarize(large = n(where = amount > 1))");
  expect_same(best, "filter(amount > 1) | sort(desc(amount))");
}

TEST_F(Manual, WhatCppCannotSpellHasAName) {
  const Expr amount = col("amount");
  expect_same(sales.select({{"a", fn::pow(amount, 2)},
                            {"b", fn::floor_divide(amount, 3)},
                            {"c", fn::is_in(amount, shoal::list({1, 4}))},
                            {"d", fn::to_int(fn::to_float(amount))},
                            fn::columns("^sh"),
                            shoal::across(shoal::parse("columns(numeric)"), shoal::each_column() * 2)}),
              "select(a = amount ** 2, b = amount // 3, c = amount in [1, 4], d = amount, shop,"
              "       amount = amount * 2)");
  // NOLINTNEXTLINE(misc-redundant-expression): each side names a column of its own table
  expect_same(sales.join(sales, {{"on", fn::closest(amount > amount)}}),
              "join(input, on = closest(amount > amount))");
}

TEST_F(Manual, GroupsAreTables) {
  const shoal::TableGroups shops = sales.group_by({col("shop")}).groups();
  const Table first = shops[0];
  const Table of_a = shops.find({"a"});

  expect_same(first, "filter(shop == 'b')");
  expect_same(of_a, "filter(shop == 'a')");
}

// The last amount of each group, less its first.
shoal::Applied rise(const shoal::GroupedColumns& groups) {
  const auto& amounts = static_cast<const arrow::Int64Array&>(*groups.columns[0]);
  arrow::Int64Builder rises;
  for (size_t group = 0; group + 1 < groups.starts.size(); ++group) {
    const int64_t first = amounts.Value(groups.starts[group]);
    const int64_t last = amounts.Value(groups.starts[group + 1] - 1);
    if (!rises.Append(last - first).ok()) throw std::bad_alloc();
  }
  return {std::make_shared<arrow::ChunkedArray>(rises.Finish().ValueOrDie())};
}

TEST_F(Manual, ApplySeesEachGroupsRows) {
  const Expr rise_of_amount = shoal::apply("rise", rise, {col("amount")});
  const Table rises = sales.group_by({col("shop")}).summarize({{"rise", rise_of_amount}});

  expect_same(rises, "group_by(shop) | summarize(rise = last(amount) - first(amount))");
}

}  // namespace
