#include <algorithm>

#include "formats/results/readers.hpp"

// What `vitest bench` writes for --outputJson, and from Vitest 5 on for --reporter=json. Its times
// are milliseconds.
namespace perfgate::formats {
namespace {

void add_vitest_entry(const JsonField& entry, const std::string& group, Collector& out) {
  const std::string name = entry["name"].text();
  entry["name"].require(!name.empty(), "a name");
  const Identity identity = out.identify_new(group.empty() ? name : group + " > " + name);
  // perfgate's own plugin adds this.
  if (entry["skipped"]) {
    out.add_absence(Absence::Kind::skipped, identity, time_metric(), entry["skipped"].text());
  } else if (!entry["mean"]) {
    out.add_absence(Absence::Kind::failed, identity, time_metric(),
                    entry["failed"] ? entry["failed"].text() : "Vitest has no time for it");
  } else {
    out.iterations = entry["sampleCount"].optional_number().value_or(0);
    // These too are the plugin's.
    for (const double mean :
         entry["rounds"] ? entry["rounds"].numbers() : std::vector{entry["mean"].number()})
      out.add(identity, time_metric(), mean / 1000);
  }
}

void add_vitest_test(const JsonField& test, const std::string& file, Collector& out) {
  std::vector<std::string> parts = test["ancestorTitles"].texts();
  parts.insert(parts.begin(), file);
  parts.push_back(test["title"].text());
  const std::string name = join(parts, " > ");
  const std::string status = test["status"].text();
  if (status == "failed") {
    out.add_absence(Absence::Kind::failed, out.identify_new(name), time_metric(),
                    first_line(join(test["failureMessages"].texts(), "\n")));
  } else if (status != "passed") {
    out.add_absence(Absence::Kind::ignored, {name}, time_metric(), status);
  }
  for (const JsonField& group : test["benchmarks"].items()) {
    out.each_entry(group["tasks"].items(), [&](const JsonField& task) {
      if (task["fromStore"].flag()) return;  // An earlier run's result.
      out.add(out.identify_new(name + " > " + task["name"].text()), time_metric(),
              task["latency"]["mean"].number() / 1000);
    });
  }
}

}  // namespace

bool is_vitest(const JsonField& root) {
  return root.has("files") && first_item_has(root["files"], "groups");
}

void read_vitest(const JsonField& root, Collector& out) {
  for (const JsonField& file : root["files"].items()) {
    for (const JsonField& group : file["groups"].items()) {
      out.each_entry(group["benchmarks"].items(), [&](const JsonField& entry) {
        add_vitest_entry(entry, group["fullName"].spelling(), out);
      });
    }
  }
}

bool is_vitest_report(const JsonField& root) {
  return root.has("testResults") && first_item_has(root["testResults"], "assertionResults");
}

// A file's path is absolute, and so differs between the sides. Files come as they finished.
void read_vitest_report(const JsonField& root, Collector& out) {
  std::vector<JsonField> files = root["testResults"].items();
  std::ranges::stable_sort(files, {}, [](const JsonField& file) { return file["name"].text(); });
  out.each_entry(files, [&](const JsonField& file) {
    const std::string path = file["name"].text();
    const std::string name = path.substr(path.find_last_of("/\\") + 1);
    const auto tests = file["assertionResults"].items();
    if (tests.empty() && file["status"].text() == "failed")
      out.add_absence(Absence::Kind::failed, out.identify_new(name), time_metric(),
                      file["message"].text());
    out.each_entry(tests, [&](const JsonField& test) { add_vitest_test(test, name, out); });
  });
}

}  // namespace perfgate::formats
