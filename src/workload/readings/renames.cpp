#include "workload/readings/renames.hpp"

#include "util/text.hpp"

namespace perfgate::workload {

Renamed renames_between(const Sides<std::set<Identity>>& names, const config::Renames& renames) {
  if (renames.empty()) return {};
  std::multimap<std::string, const Identity*> added;
  for (const Identity& each : names.head) {
    if (names.base.contains(each)) continue;
    added.emplace(each.name, &each);
    if (!each.context.empty()) added.emplace(each.full(), &each);
  }

  Renamed renamed;
  std::set<const Identity*> taken;
  for (const Identity& old : names.base) {
    auto entry = renames.find(old.full());
    if (entry == renames.end()) entry = renames.find(old.name);
    if (entry == renames.end() || names.head.contains(old)) continue;
    // Of several with the new name, the one in the same context.
    const bool sole = added.count(entry->second) == 1;
    for (auto [each, end] = added.equal_range(entry->second); each != end; ++each) {
      const Identity same_context{each->second->name, old.context};
      const bool fits = *each->second == same_context ||
                        (sole && (entry->first != old.name ||
                                  !names.base.contains({old.name, each->second->context})));
      if (fits && taken.insert(each->second).second) renamed[old] = *each->second;
    }
  }
  return renamed;
}

void add_identities(const formats::Results& results, std::set<Identity>& identities) {
  for (const Reading& reading : results.readings) identities.insert(reading.identity);
  for (const formats::Absence& absence : results.absences) identities.insert(absence.identity);
}

void apply_renames(const Renamed& renamed, formats::Results& base) {
  for (Reading& reading : base.readings) {
    const auto found = renamed.find(reading.identity);
    if (found == renamed.end()) continue;
    const auto& [old, now] = *found;
    if (old.name != now.name || (!old.context.empty() && !now.context.empty())) {
      reading.note = "Base calls it " + quote(old.name == now.name ? old.full() : old.name) + ".";
    }
    reading.identity = found->second;
  }
  for (formats::Absence& absence : base.absences) {
    if (const auto found = renamed.find(absence.identity); found != renamed.end())
      absence.identity = found->second;
  }
}

void rename(const config::Renames& renames, formats::Results& base, const formats::Results& head) {
  if (renames.empty()) return;
  Sides<std::set<Identity>> names;
  add_identities(base, names.base);
  add_identities(head, names.head);
  apply_renames(renames_between(names, renames), base);
}

}  // namespace perfgate::workload
