#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

// Benchmark_O --json prints an object for each test; some tools gather them in a list.
std::vector<JsonField> swift_tests(const JsonField& root) {
  return root.is_list() ? root.items() : std::vector{root};
}

}  // namespace

bool is_swift_json(const JsonField& root) {
  const auto tests = swift_tests(root);
  return !tests.empty() && tests.front().has("number") && tests.front().has("name");
}

void read_swift_json(const JsonField& root, Collector& out) {
  for (const JsonField& test : swift_tests(root)) {
    out.move_to(test.offset());
    const Identity identity = out.identify(test["name"].text());
    const auto samples = test["samples"].numbers();
    if (samples.empty())
      out.add_absence(Absence::Kind::skipped, identity, time_metric(), "it has no samples");
    for (const double microseconds : samples) out.add(identity, time_metric(), microseconds * 1e-6);
    if (test["max_rss"]) out.add(identity, make_metric("peak_rss", "B"), test["max_rss"].number());
    for (const char* const key : {"pages", "ics", "yield"}) {
      if (test[key]) out.add(identity, make_metric(key, "count"), test[key].number());
    }
  }
}

}  // namespace perfgate::formats
