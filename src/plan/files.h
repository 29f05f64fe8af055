#pragma once

#include "io/scan.h"
#include "plan/plan.h"

namespace shoal {

/// Some columns of a scan: all its rows, or one part.
struct Files final : Source {
  explicit Files(std::shared_ptr<io::Scan> all) : scan(std::move(all)) {}

  Names names() const;
  /// For `explain`.
  std::string describe() const;
  Frame shape() const override;
  Frame read() const override;
  SourcePtr with_only(const Names& wanted) const override;

  std::shared_ptr<io::Scan> scan;
  std::optional<Names> columns;
  std::optional<io::Part> part;
};

/// The files that a plan reads, in its other tables too.
std::vector<const Files*> files_of(const Plan& plan);

}  // namespace shoal
