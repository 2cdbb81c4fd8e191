#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

std::string dotnet_name(const JsonField& entry) {
  if (entry["FullName"]) return entry["FullName"].text();
  entry["Method"].require(entry["Method"].is_text(), "a name");
  std::vector<std::string> parts{entry["Namespace"].text(), entry["Type"].text(),
                                 entry["Method"].text()};
  std::erase(parts, "");
  const std::string parameters = entry["Parameters"].text();
  return join(parts, ".") + (parameters.empty() ? "" : "(" + parameters + ")");
}

// From "Type.Method: Job-ABCDEF(Runtime=.NET 8.0) [N=1]". The six letters can differ from run to
// run.
std::string dotnet_job(const JsonField& entry) {
  static const Expression display(R"(.*?: (.*?)(?: \[.*\])?)");
  static const RE2 generated("^Job-[A-Z]{6}");
  std::string job;
  display.matches(entry["DisplayInfo"].text(), &job);
  RE2::Replace(&job, generated, "Job");
  return job;
}

std::vector<double> dotnet_nanoseconds(const JsonField& entry) {
  const JsonField statistics = entry["Statistics"];
  std::vector<double> values = statistics["OriginalValues"].numbers();
  if (!values.empty()) return values;
  for (const JsonField& row : entry["Measurements"].items()) {
    const std::string mode = row["IterationMode"].spelling();
    if (mode == "Result" || (mode == "Workload" && row["IterationStage"].spelling() == "Result")) {
      values.push_back(row["Nanoseconds"].number() / row["Operations"].number());
    }
  }
  if (values.empty())
    values.push_back(statistics[statistics["Median"] ? "Median" : "Mean"].number());
  return values;
}

void add_diagnosers(const JsonField& entry, const Identity& identity, Collector& out) {
  const JsonField memory = entry["Memory"];
  // Without the memory diagnoser, some releases write zeros.
  const bool has_memory =
      memory["BytesAllocatedPerOperation"] && memory["TotalOperations"].optional_number() != 0.0;
  if (has_memory) {
    Metric allocated = make_metric("allocated", "B");
    allocated.exact = true;
    // Less than any object: the harness's own, spread over the calls.
    allocated.usual.min_change = 8;
    out.add(identity, allocated, memory["BytesAllocatedPerOperation"].number());
  }
  for (const JsonField& each : entry["Metrics"].items()) {
    const JsonField descriptor = each["Descriptor"];
    const std::string id = descriptor["Id"].text();
    if ((id == "Allocated Memory" && has_memory) || !each["Value"].is_number()) continue;
    const Quantity unit = parse_unit(descriptor["Unit"].text());
    const Metric metric = make_metric(
        id, unit.unit,
        descriptor["TheGreaterTheBetter"].flag() ? Direction::higher : Direction::lower);
    out.add(identity,
            id.starts_with("Gen") ? ungated(metric, "follows from the bytes allocated") : metric,
            each["Value"].number() * unit.value);
  }
}

}  // namespace

bool is_benchmarkdotnet(const JsonField& root) {
  return root.has("Benchmarks") && root["Benchmarks"].is_list();
}

void read_benchmarkdotnet(const JsonField& root, Collector& out) {
  const JsonField host = root["HostEnvironmentInfo"];
  const JsonField processor = host["ProcessorName"];
  out.describe_machine("CPU", (processor.is_object() ? processor["Value"] : processor).spelling());
  out.describe_machine(
      "cores", host[host["LogicalCoreCount"] ? "LogicalCoreCount" : "ProcessorCount"].spelling());
  out.describe_machine("OS", host["OsVersion"].spelling());

  out.each_entry(root["Benchmarks"].items(), [&](const JsonField& entry) {
    const Identity identity = out.identify_new(dotnet_name(entry), dotnet_job(entry));
    if (!entry["Statistics"]) {
      out.add_absence(Absence::Kind::failed, identity, time_metric(), "it has no statistics");
      return;
    }
    for (const double value : dotnet_nanoseconds(entry))
      out.add(identity, net_time_metric(), value * 1e-9);
    add_diagnosers(entry, identity, out);
  });
}

}  // namespace perfgate::formats
