// For each shop: its city, the trend of its sales, and their geometric mean.

#include <cmath>
#include <iostream>
#include <shoal/shoal.h>

namespace fn = shoal::fn;
using shoal::col, shoal::Expr;

// A formula is an ordinary function of expressions.
Expr slope(const Expr& x, const Expr& y) {
  const Expr dx = x - fn::mean(x);
  return fn::sum(dx * (y - fn::mean(y))) / fn::sum(dx * dx);
}

// An aggregate of your own is its state. The engine sees to groups, nulls and threads.
struct GeometricMean {
  double logarithms = 0;
  double count = 0;

  void add(double x) {
    logarithms += std::log(x);
    count += 1;
  }
  void merge(const GeometricMean& later) {
    logarithms += later.logarithms;
    count += later.count;
  }
  double result() const { return std::exp(logarithms / count); }
};

int main() try {
  const auto geometric_mean = shoal::define_aggregate<GeometricMean>("geometric_mean");
  const Expr day = col("day");
  const Expr amount = col("amount");

  const shoal::Table shops = shoal::read({"shops.csv"});
  const shoal::LazyTable trends =
      shoal::scan({"sales.csv"})
          .filter({!fn::is_null(day), !fn::is_null(amount)})  // a slope needs complete pairs
          .group_by({col("shop")})
          .filter_groups({fn::n() > 1})
          .summarize({{"trend", slope(day, amount)}, {"typical", geometric_mean(amount)}})
          .join(shops, {{"on", col("shop")}, {"how", "left"}})
          .sort({fn::desc(col("trend"))});
  std::cout << trends.collect().to_text() << '\n';
} catch (const shoal::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
