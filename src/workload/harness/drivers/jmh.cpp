#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "util/error.hpp"
#include "util/json/read.hpp"
#include "workload/harness/harness.hpp"

namespace perfgate::workload {
namespace {

constexpr const char* jmh_fix =
    "check that the build makes the benchmarks, and leave -f, -i, -r, -w, -wi, -bm, -foe and -rf "
    "out of the command";

bool is_jmh_help(const std::string& help) {
  return help.find("-jvmArgsPrepend") != std::string::npos;
}

// An exclusion narrows what the command selects, where one more pattern would add to it.
// With no length, a benchmark keeps its own iterations.
Arguments jmh_launch(const std::vector<std::string>& methods, const std::optional<Length>& length,
                     std::size_t forks) {
  Arguments arguments{
      "-e",   "^(?!" + exactly(methods) + ")", "-f", std::to_string(forks), "-rf", "json",
      "-rff", std::string(output_placeholder)};
  if (!length) return arguments;
  const auto time = [](double seconds) {
    return fmt::format("{:.0f}ms", std::max(std::ceil(seconds * 1000), 1.0));
  };
  arguments.insert(arguments.end(), {"-wi", std::to_string(length->warm_up_rounds), "-i",
                                     std::to_string(length->rounds), "-w",
                                     time(length->warm_up_seconds), "-r", time(length->seconds)});
  return arguments;
}

// Every mode but a single shot is measured as the mean time. A parameter that cannot be given, as
// JMH splits them at commas, runs with all of its values.
Case jmh_case(const JsonField& entry, const Command& command) {
  Case found{entry["benchmark"].text()};
  found.picked_by = {"-bm", entry["mode"].text() == "ss" ? "ss" : "avgt"};
  std::map<std::string, std::string> parameters;
  for (const JsonField& each : entry["params"].members())
    parameters[std::string(each.key())] = each.spelling();
  for (const auto& [key, value] : parameters) {
    const std::string setting = fmt::format("{}={}", key, value);
    found.name += "/" + setting;
    if (!value.empty() && value.find_first_of(",{") == std::string::npos &&
        command.text().find(" " + key + "=") == std::string::npos)
      found.picked_by.insert(found.picked_by.end(), {"-p", setting});
  }
  found.benchmarks = {found.name};
  return found;
}

void add_jmh_cases(const Answer& answer, const Command& command, Listing& listing) {
  if (trim(answer.written).empty()) return;
  JsonDocument json(answer.written, "JMH's results", jmh_fix);
  for (const JsonField& entry : json.root().items()) {
    Case found = jmh_case(entry, command);
    if (std::ranges::count(listing.cases, found.name, &Case::name) == 0)
      listing.cases.push_back(std::move(found));
  }
}

// Only a run tells the parameters apart. All run in one JVM, unless any cannot.
Listing list_jmh(const Ask& ask, const Command& command, const IsLeftOut& is_left_out) {
  if (RE2::PartialMatch(command.text(), R"((^|\s)-bm\b)"))
    throw Error("perfgate chooses JMH's mode itself", jmh_fix);
  static const RE2 method(R"([\pL\pN_$]+(\.[\pL\pN_$]+)+)");
  const Answer names =
      // These options are there to be refused now, if the command has them too.
      ask({"-l", "-f", "1", "-i", "1", "-wi", "1", "-r", "1", "-w", "1", "-foe", "true", "-rf",
           "json"});
  if (!names.succeeded) throw Error("JMH " + names.failure, jmh_fix);
  std::vector<std::string> methods;
  for (const std::string& line : split(names.output, '\n')) {
    if (RE2::FullMatch(line, method) && !is_left_out(line)) add_once(methods, line);
  }
  const auto try_out = [&](const std::vector<std::string>& some, std::size_t forks) {
    Answer answer = ask(jmh_launch(some, Length{0.001}, forks));
    answer.succeeded = answer.succeeded && answer.output.find("<failure>") == std::string::npos &&
                       answer.output.find("<forked VM failed") == std::string::npos;
    return answer;
  };
  Listing listing;
  if (methods.empty()) return listing;
  if (const Answer all = try_out(methods, 0); all.succeeded) {
    add_jmh_cases(all, command, listing);
    return listing;
  }
  for (const std::string& each : methods) {
    const Answer alone = try_out({each}, 1);
    add_jmh_cases(alone, command, listing);
    if (alone.succeeded) continue;
    listing.broken.push_back(each);
    listing.cases.push_back({each, {each}});
  }
  return listing;
}

Arguments jmh_arguments(const std::vector<std::string>& names, const Length& length,
                        const Listing& listing, const Command& /*command*/) {
  std::vector<std::string> methods;
  for (const std::string& name : names) add_once(methods, name.substr(0, name.find('/')));
  const auto own = std::ranges::find(listing.cases, names.front(), &Case::name);
  const Arguments picking =
      names.size() == 1 && own != listing.cases.end() ? own->picked_by : Arguments{"-bm", "avgt"};
  // A single shot is often there to time the first, cold call.
  const bool is_a_single_shot = picking.size() > 1 && picking[1] == "ss";
  Arguments arguments = jmh_launch(methods, is_a_single_shot ? std::nullopt : std::optional(length),
                                   length.processes);
  arguments.insert(arguments.end(), {"-foe", "true"});
  std::ranges::copy(picking, std::back_inserter(arguments));
  return arguments;
}

// JMH runs every iteration through an executor, which it lets a property choose. Without javac
// there is none that asks for turns, and the launch shows that.
void give_jmh_an_executor(os::Launch& launch, const Length& length, Runner& head) {
  const fs::path folder = head.plugins_folder() / "jmh";
  if (const fs::path source = folder / "PerfgateTurns.java"; !fs::exists(source)) {
    write_template(source.filename(), source);
    // The benchmarks may run on an older Java than this compiler's.
    head.host().run(head.launch_of({{"javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-source",
                                     "8", "-target", "8", "-d", folder, source}}));
  }
  if (!fs::exists(folder / "PerfgateTurns.class") ||
      folder.string().find_first_of("\":") != std::string::npos)
    return;
  // The user's own options come later, and so prevail.
  launch.environment["JAVA_TOOL_OPTIONS"].insert(
      0, fmt::format(R"("-Xbootclasspath/a:{}" -Djmh.executor=CUSTOM )"
                     "-Djmh.executor.class=PerfgateTurns -Dperfgate.warmups={} ",
                     folder.string(), length.warm_up_rounds));
}

}  // namespace

extern const Harness jmh_harness{.name = "jmh",
                                 .main_metric = "time",
                                 .sources = {R"(\.(java|kt|scala)$)", R"(@Benchmark\b)"},
                                 .sample_seconds = 0.1,
                                 .wrote_help = is_jmh_help,
                                 .list = list_jmh,
                                 .arguments = jmh_arguments,
                                 .claim = claim_by_name,
                                 // Or two gates on one machine would fail each other.
                                 .java_option = "-Djmh.ignoreLock=true",
                                 .needs_its_warm_up_found = true,
                                 .takes_turns = true,
                                 .processes_in_turns = 4,
                                 .equip_for_turns = give_jmh_an_executor};

}  // namespace perfgate::workload
