// Brings each group's rows together in one part.

#include <fmt/ranges.h>

#include "core/errors.h"
#include "exec/context.h"
#include "graph/graph.h"
#include "plan/steps.h"
#include "stages/strategies.h"

namespace shoal {
namespace {

constexpr std::string_view kUseMergingAggregates =
    "Allow more memory, or make smaller groups. Aggregates such as sum, mean and var have no such limit.";

void run_buckets(Spread rows, const Expr& step, const Work& work, const Work& stream, size_t attempt,
                 std::vector<Spread>& results) {
  Stages& stages = *rows.stages;
  const Spread like = rows.with_parts({});
  const size_t targets = stages.count_parts(rows.bytes());
  Buckets buckets = exchange(std::move(rows), hashing(like.shape.keys(), targets, attempt), targets);
  const double total = bytes_of(buckets);
  const double most = stages.most_at_once(total);
  const bool is_skewed = has_heavy_keys(buckets, most);

  std::vector<Spread::Part> fitting;
  for (auto& bucket : buckets) {
    const double bytes = bytes_of(bucket);
    if (bucket.empty()) continue;
    if (bytes <= most || (is_skewed && !stream && bytes <= stages.largest_group())) {
      fitting.push_back(std::move(like.of_parcels(std::exchange(bucket, {})).parts[0]));
      continue;
    }
    Spread large = like.of_parcels_in_parts(std::exchange(bucket, {}));
    if (is_skewed && stream) {
      note([] { return "a large group is streamed"; });
      results.push_back(stream(std::move(large)));
      continue;
    }
    if (is_skewed) refuse_large_group(large, step, kUseMergingAggregates);
    run_buckets(std::move(large), step, work, stream, attempt + 1, results);
  }
  results.push_back(work(like.with_parts(std::move(fitting))));
}

}  // namespace

Expr hashing(const Names& keys, size_t targets, size_t attempt) {
  Arguments arguments = {Expr(targets), Expr(attempt)};
  std::ranges::move(cols(keys), std::back_inserter(arguments));
  return call("target by hash", std::move(arguments));
}

// The light keys are spread evenly, so the smallest bucket shows what they amount to.
bool has_heavy_keys(const Buckets& buckets, double most_bytes) {
  return std::ranges::any_of(buckets, [&](const auto& bucket) { return bytes_of(bucket) <= most_bytes; });
}

void refuse_large_group(const Spread& rows, const Expr& step, std::string_view advice) {
  const Override silent(trace, nullptr);
  const std::string size = rows.stages->fresh_name();
  const Spread sizes = streamed(rows, call("summarize", {{size, call("n")}}));
  const Expr share = col(size) / call("sum", {col(size)});
  const Frame largest = collected(then(then(gathered(in_order(sizes)), call("mutate", {{"·", share}})),
                                       call("top", {Expr(1), col(size)})));
  Vector holder;
  const double bytes = rows.bytes() * *Reader(largest["·"]).read_all(holder).as<Float>();
  // The rest is for the light keys that still share its bucket.
  if (bytes <= 0.9 * rows.stages->largest_group()) return;
  fail_data("{}: The {} rows with {} have to be in memory together. They take about {}, and {}. {}",
            step.node().name, fmt::group_digits(*Reader(largest[size]).read_all(holder).as<Int>()),
            largest.show_row(rows.shape.keys(), 0), show_bytes(bytes), rows.stages->show_largest_group(),
            advice);
}

Spread in_buckets(Spread rows, const Expr& step, const Work& work, const Work& stream) {
  note([&] {
    return fmt::format("about {} split by {} into {} buckets of whole groups", show_bytes(rows.bytes()),
                       fmt::join(rows.shape.keys(), ", "), rows.stages->count_parts(rows.bytes()));
  });
  if (!rows.is_numbered()) rows = numbered(std::move(rows));
  std::vector<Spread> results;
  run_buckets(std::move(rows), step, work, stream, 0, results);
  return end_to_end(std::move(results));
}

void fail_one_group(const Stages& stages, const Expr& step, double bytes) {
  fail_data("{}: This needs all rows {}, as the table is not grouped. They take about {}, and {}. {}",
            step.node().name,
            stages.on_cluster ? "on one worker and cannot be distributed" : "in memory together",
            show_bytes(bytes), stages.show_largest_group(), kUseMergingAggregates);
}

Spread as_one_group(Spread rows, const Expr& step) {
  rows = gathered(std::move(rows));
  if (rows.bytes() > rows.stages->largest_group()) fail_one_group(*rows.stages, step, rows.bytes());
  return then(std::move(rows), step);
}

}  // namespace shoal
