#include "plan/files.h"

#include <arrow/type.h>
#include <fmt/ranges.h>

#include "core/errors.h"
#include "exec/context.h"

namespace shoal {

Names Files::names() const { return columns ? *columns : scan->schema()->field_names(); }

Frame Files::shape() const {
  const auto schema = scan->schema();
  NamedColumns found;
  for (const auto& field : schema->fields()) {
    if (!columns || std::ranges::count(*columns, field->name()) > 0)
      found.push_back({field->name(), no_rows(field->type()), field->metadata()});
  }
  return {std::move(found), 0};
}

std::string Files::describe() const {
  const Names wanted = names();
  return fmt::format("read {} of {}: {}", wanted.size(), counted(scan->schema()->num_fields(), "column"),
                     fmt::join(wanted, ", "));
}

Frame Files::read() const {
  if (trace) *trace += describe() + "\n";
  return frame_of(*scan->read(part ? *part : scan->whole(), names()));
}

SourcePtr Files::with_only(const Names& wanted) const {
  auto narrower = std::make_shared<Files>(*this);
  narrower->columns = wanted;
  return narrower;
}

std::vector<const Files*> files_of(const Plan& plan) {
  std::vector<const Files*> found;
  for_each_plan(plan, [&](const Plan& each) {
    if (const auto* files = source_of<Files>(each)) found.push_back(files);
  });
  return found;
}

}  // namespace shoal
