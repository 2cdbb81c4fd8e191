#include <set>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

// The counts of Gungraun, which was once Iai-Callgrind, and of Iai.
namespace perfgate::formats {
namespace {

// From a label on the terminal, such as "Estimated Cycles", or its key in the JSON.
Metric valgrind_metric(const std::string& tool, std::string label) {
  static const RE2 hump("([a-z0-9])([A-Z][a-z])");
  static const RE2 gap("[^a-z0-9]+");
  static const std::set<std::string> gated{"instructions", "total_bytes", "total_blocks", "errors"};
  RE2::GlobalReplace(&label, hump, R"(\1 \2)");
  label = label == "Ir" ? "instructions" : lower_case(label);
  RE2::GlobalReplace(&label, gap, "_");
  const bool is_callgrinds = tool.empty() || lower_case(tool) == "callgrind";
  Metric metric{is_callgrinds ? label : lower_case(tool) + "." + label,
                label.ends_with("bytes") ? "B" : "count", Direction::lower, true};
  if (gated.contains(label)) return metric;
  if (label == "estimated_cycles") return warning_only(metric);
  if (label.find("hit") != std::string::npos) metric.better.reset();
  metric.usual.is_detail = true;
  return ungated(metric, "is a detail of Valgrind's count");
}

class GungraunReader {
 public:
  explicit GungraunReader(Collector& out) : out_(out) {}

  void read(std::string_view line) {
    // After an id come the arguments, which may be cut short or take more lines.
    static const Expression heading(
        R"((\w+(?:::\w+)+(?: \w+)?)(?::.*)?\s*|(\w+(?:::\w+)+ .*?)\s*)");
    static const Expression iais_heading(R"(([A-Za-z_]\w*)\s*)");
    static const Expression tool(R"([ |][ =]=+ (\w+) =+\s*)");
    static const Expression part(R"([ |][ -](## |Comparison with )(.*?)\s*)");
    static const Expression row(R"([ |] ([A-Z][^:]*): {2,}([\d.]+|N/A)(\|.*| \(.*|\s*))");
    std::string first;
    std::string second;
    std::string third;
    if (heading.matches(line, &first, &second)) {
      begin(first + second, true);
    } else if (iais_heading.matches(line, &first)) {
      if (!has_a_path_ || identity_) word_ = first;
    } else if (tool.matches(line, &tool_)) {
      is_of_a_part_ = false;
    } else if (part.matches(line, &first, &second)) {
      is_of_a_part_ = second != "Total";
    } else if (row.matches(line, &first, &second, &third) && first != "Baselines") {
      if (!word_.empty() && !third.starts_with('|')) begin(word_, false);
      add_row(first, second);
    }
  }

 private:
  void begin(std::string name, bool has_a_path) {
    name_ = std::move(name);
    has_a_path_ = has_a_path;
    identity_.reset();
    word_.clear();
    tool_.clear();
    seen_.clear();
    is_of_a_part_ = false;
  }

  void add_row(const std::string& label, const std::string& count) {
    if (name_.empty()) return;
    out_.take_line();
    if (is_of_a_part_ || count == "N/A") return;
    const Metric metric = valgrind_metric(tool_, label);
    if (!seen_.insert(metric.name).second) out_.fail("a count has no benchmark's name before it");
    if (!identity_) identity_ = out_.identify_new(name_);
    out_.add(*identity_, metric, out_.number(count));
  }

  Collector& out_;
  std::string name_;
  bool has_a_path_ = false;
  std::string word_;  // A line that is a name if Iai's rows follow.
  std::optional<Identity> identity_;
  std::string tool_;
  bool is_of_a_part_ = false;  // One process or thread, or another benchmark beside this one.
  std::set<std::string> seen_;
};

void add_tools_totals(const std::string& tool, const JsonField& counts, const Identity& identity,
                      Collector& out) {
  for (const JsonField& count : counts.members()) {
    const JsonField both = count["metrics"]["Both"];
    both.require(!both || both.items().size() == 2, "a new count and an old one");
    const JsonField now = both ? both.items().front() : count["metrics"]["Left"];
    if (!now) continue;
    out.add(identity, valgrind_metric(tool, std::string(count.key())),
            now[now.has("Int") ? "Int" : "Float"].number());
  }
}

}  // namespace

bool is_gungraun(std::string_view text) {
  static const Expression row(
      R"(^[ |] (Instructions: {2,}\d+( \(.*| *$)|[A-Z][^:\n]*: {2,}[\d.]+\|(N/A|[\d.]+) +\())");
  return row.is_in(text);
}

void read_gungraun(Collector& out) {
  GungraunReader reader(out);
  out.each_line([&](std::string_view line) { reader.read(line); });
}

bool is_gungraun_json(const JsonField& root) {
  return root.has("module_path") && root.has("benchmark_exe");
}

void read_gungraun_json(const JsonField& root, Collector& out) {
  out.each_entry({root}, [&](const JsonField& entry) {
    if (entry["version"].spelling() != "6") {
      out.fail("this summary is of version " + quote(entry["version"].spelling()) +
                   ", and only 6 is known",
               "give Gungraun's terminal output");
    }
    const std::string id = entry["id"].text();
    const Identity identity =
        out.identify_new(entry["module_path"].text() + (id.empty() ? "" : " " + id));
    for (const JsonField& profile : entry["profiles"].items()) {
      const JsonField summary = profile["summaries"]["total"]["summary"];
      if (!summary.is_object()) continue;
      for (const JsonField& counts : summary.members())
        add_tools_totals(profile["tool"].text(), counts, identity, out);
    }
  });
}

}  // namespace perfgate::formats
