#include "functions/registry.h"
#include "shoal/shoal.h"
#include "verbs/verb.h"

namespace shoal {

std::vector<Entry> catalog() {
  std::vector<Entry> entries;
  for (const Verb& verb : Verbs::instance().all()) {
    if (!verb.summary.empty())
      entries.push_back({"verb", verb.signature.name(), verb.signature.text(), verb.summary});
  }
  for (const FunctionEntry* function : Registry::instance().functions())
    entries.push_back(
        {function->kind, function->signature.name(), function->signature.text(), function->summary});
  return entries;
}

std::string version() { return SHOAL_VERSION; }

}  // namespace shoal
