#include "formats/results/readers.hpp"

// What `vitest bench --outputJson` writes. Its times are milliseconds.
namespace perfgate::formats {
namespace {

void add_vitest_entry(const JsonField& entry, const std::string& group, Collector& out) {
  out.move_to(entry.offset());
  const std::string name = entry["name"].text();
  entry["name"].require(!name.empty(), "a name");
  const Identity identity = out.identify_new(group.empty() ? name : group + " > " + name);
  // perfgate's own plugin adds this.
  if (entry["skipped"]) {
    out.add_absence(Absence::Kind::skipped, identity, time_metric(), entry["skipped"].text());
  } else if (!entry["mean"]) {
    out.add_absence(Absence::Kind::failed, identity, time_metric(), "Vitest has no time for it");
  } else {
    out.results.iterations = entry["sampleCount"].optional_number().value_or(0);
    out.add(identity, time_metric(), entry["mean"].number() / 1000);
  }
}

}  // namespace

bool is_vitest(const JsonField& root) {
  return root.has("files") && first_item_has(root["files"], "groups");
}

void read_vitest(const JsonField& root, Collector& out) {
  for (const JsonField& file : root["files"].items()) {
    for (const JsonField& group : file["groups"].items()) {
      for (const JsonField& entry : group["benchmarks"].items())
        add_vitest_entry(entry, group["fullName"].spelling(), out);
    }
  }
}

}  // namespace perfgate::formats
