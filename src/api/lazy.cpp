#include "shoal/lazy.h"

#include <charconv>
#include <cmath>

#include <arrow/table.h>

#include "core/errors.h"
#include "lang/parser.h"
#include "plan/files.h"
#include "plan/planner.h"
#include "shoal/table.h"
#include "stages/run.h"

namespace shoal {

size_t parse_bytes(std::string_view size) {
  double number = 0;
  const auto [end, error] = std::from_chars(size.begin(), size.end(), number);
  std::string unit(end, size.end());
  std::erase(unit, ' ');
  std::ranges::transform(unit, unit.begin(), [](unsigned char letter) { return std::toupper(letter); });
  if (unit.ends_with('B')) unit.pop_back();
  const bool is_binary = unit.size() == 2 && unit.ends_with('I');
  const size_t power = unit.empty() ? 0 : std::string_view("KMGT").find(unit[0]) + 1;
  number *= std::pow(is_binary ? 1024 : 1000, power);
  const bool is_unit = unit.empty() || (power > 0 && (unit.size() == 1 || is_binary));
  if (error != std::errc() || !is_unit || !(number >= 1 && number < 1e18))
    fail_query("{:?} is not a size such as \"512MB\" or \"2GiB\".", size);
  return static_cast<size_t>(number);
}

LazyTable::LazyTable(Plan plan) : plan_(share(std::move(plan))) {}
LazyTable::LazyTable(const Table& table) : LazyTable(Plan{*table.frame_}) {}
LazyTable::operator Expr() const { return object("table", plan_); }

LazyTable LazyTable::query(std::string_view pipeline, const Tables& tables) const {
  std::map<std::string, PlanPtr> plans;
  for (const auto& [name, table] : tables) plans.emplace(name, table.plan_);
  return LazyTable(extend(plan_, parse_pipeline(pipeline), plans));
}

LazyTable LazyTable::apply(const std::string& verb, Arguments arguments) const {
  return LazyTable(extend(plan_, {call(verb, std::move(arguments))}, {}));
}

std::shared_ptr<arrow::Schema> LazyTable::schema() const { return to_arrow(shape_of(*plan_))->schema(); }
std::vector<std::string> LazyTable::group_keys() const {
  const std::optional<Frame> shape = optimize(*plan_).shape;
  return (shape ? *shape : shape_of(*plan_)).keys();
}

Table LazyTable::collect(const RunOptions& run) const { return Table(shoal::collect(*plan_, run)); }

void LazyTable::write(const std::string& path, const WriteOptions& options, const RunOptions& run) const {
  shoal::write(*plan_, path, options, run);
}

std::string LazyTable::explain(const RunOptions& run) const { return shoal::explain(*plan_, run); }

LazyTable scan(const std::vector<std::string>& paths, const ReadOptions& options,
               const std::string& spill_directory) {
  return LazyTable(
      Plan{std::make_shared<const Files>(std::make_shared<io::Scan>(paths, options, spill_directory))});
}

}  // namespace shoal
