// The example of docs/api.md, word for word, and its test.

#include <filesystem>
#include <fstream>
#include <unistd.h>

#include <gtest/gtest.h>

#include "shoal/shoal.h"

using shoal::call, shoal::col, shoal::Expr;

Expr slope(const Expr& x, const Expr& y) {
  const Expr dx = x - call("mean", {x});
  return call("sum", {dx * (y - call("mean", {y}))}) / call("sum", {dx * dx});
}

shoal::Table trends(const std::string& path) {
  const Expr day = col("day");
  const Expr amount = col("amount");
  return shoal::read({path})
      .filter({!call("is_null", {day}), !call("is_null", {amount})})  // a slope needs complete pairs
      .group_by({col("shop")})
      .summarize({{"trend", slope(day, amount)}})
      .query("sort(desc(trend))");
}

TEST(Manual, TrendsComeFromCompletePairsSteepestFirst) {
  const std::string path = testing::TempDir() + "shoal-manual-" + std::to_string(getpid()) + ".csv";
  std::ofstream(path) << "shop,day,amount\na,1,7\nb,1,10\nb,2,14\na,2,\nb,3,18\na,4,4\n";
  const shoal::Table result = trends(path);
  std::filesystem::remove(path);
  EXPECT_EQ(result.to_text(),
            "2 rows, 2 columns\n"
            "shop    trend\n"
            "text  float64\n"
            "b         4.0\n"
            "a        -1.0");
}
