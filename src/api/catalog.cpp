#include "functions/registry.h"
#include "shoal/shoal.h"
#include "verbs/verb.h"

namespace shoal {

std::vector<Entry> catalog() {
  std::vector<Entry> entries;
  for (const Verb& verb : Verbs::instance().all())
    entries.push_back({"verb", verb.signature.name(), verb.signature.text(), verb.summary});
  for (const Function& function : Registry::instance().functions()) {
    if (function.kind == "operator") continue;
    entries.push_back(
        {function.kind, function.signature.name(), function.signature.text(), function.summary});
  }
  return entries;
}

std::string version() { return SHOAL_VERSION; }

}  // namespace shoal
