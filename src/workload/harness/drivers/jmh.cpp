#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "util/error.hpp"
#include "util/json/read.hpp"
#include "util/regex.hpp"
#include "workload/harness/harness.hpp"

namespace perfgate::workload {
namespace {

constexpr const char* jmh_fix =
    "check that the build makes the benchmarks, and leave -f, -i, -r, -w, -wi, -bm, -foe and -rf "
    "out of the command";

bool is_jmh_help(const std::string& help) {
  return help.find("-jvmArgsPrepend") != std::string::npos;
}

Listing list_jmh(const Ask& ask, const Command& command) {
  if (RE2::PartialMatch(command.text(), R"((^|\s)-bm\b)"))
    throw Error("perfgate chooses JMH's mode itself", jmh_fix);
  static const RE2 method(R"([\pL\pN_$]+(\.[\pL\pN_$]+)+)");
  const Answer names =
      // These options are there to be refused now, if the command has them too.
      ask({"-l", "-f", "1", "-i", "1", "-wi", "1", "-r", "1", "-w", "1", "-foe", "true", "-rf",
           "json"});
  if (!names.succeeded) throw Error("JMH " + names.failure, jmh_fix);
  Listing listing;
  for (const std::string& line : split(names.output, '\n')) {
    if (RE2::FullMatch(line, method)) add_once(listing.names, line);
  }
  return listing;
}

// A launch has one mode, and its values for a parameter hold for all of its methods. Every mode but
// a single shot is measured as the mean time.
CaseName case_of_jmh(Identity& result, const formats::Results& /*all*/,
                     const std::set<std::string>& /*listed*/) {
  const std::size_t end = result.name.find('/');
  return {result.name, (result.context.starts_with("ss,") ? "ss " : "avgt ") +
                           (end == std::string::npos ? "" : result.name.substr(0, end))};
}

// A parameter that cannot be given, as JMH splits them at commas, runs with all of its values.
Arguments parameter_arguments(const std::vector<std::string>& names, const Command& command) {
  static const ByteRegex last(R"((.*)/([\w$]+)=(.*))");
  std::map<std::string, std::vector<std::string>> values;
  for (std::string name : names) {
    for (std::string key, value; RE2::FullMatch(std::string(name), last, &name, &key, &value);)
      add_once(values[key], value);
  }
  Arguments arguments;
  for (const auto& [key, all] : values) {
    const auto can_be_given = [](const std::string& value) {
      return !value.empty() && value.find(',') == std::string::npos;
    };
    if (std::ranges::all_of(all, can_be_given) &&
        command.text().find(" " + key + "=") == std::string::npos)
      arguments.insert(
          arguments.end(),
          {"-p",
           key + "=" + replace_all(join(all, ","), "{", std::string(1, Command::plain_brace))});
  }
  return arguments;
}

// That is often there to time the first, cold call.
bool is_a_single_shot(const Request& request) {
  return !request.cases.empty() && request.cases.front().kin.starts_with("ss ");
}

// An exclusion narrows what the command selects, where one more pattern would add to it.
Arguments jmh_arguments(const Request& request, const Listing& /*listing*/,
                        const Command& command) {
  std::vector<std::string> methods = request.names();
  for (std::string& name : methods) name = name.substr(0, name.find('/'));
  Arguments arguments = parameter_arguments(request.names(), command);
  arguments.insert(arguments.end(),
                   {"-e", "^(?!" + exactly(methods) + ")", "-f", "1", "-foe", "true", "-rf", "json",
                    "-rff", std::string(output_placeholder)});
  const std::string kin = request.cases.empty() ? "" : request.cases.front().kin;
  if (!kin.empty()) arguments.insert(arguments.end(), {"-bm", kin.substr(0, kin.find(' '))});
  if (is_a_single_shot(request)) return arguments;

  const Length& length = request.length;
  const auto time = [](double seconds) {
    return fmt::format("{:.0f}ms", std::max(std::round(seconds * 1000), 1.0));
  };
  arguments.insert(arguments.end(), {"-wi", std::to_string(length.warm_up_rounds), "-i",
                                     std::to_string(length.rounds), "-w", time(round_seconds), "-r",
                                     time(length.of_a_round())});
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

// A plain run has used every page of its heap before its warm-up ends. A brief one has not, and
// would time the page faults.
void equip_jmh(os::Launch& launch, const Request& request, Runner& head) {
  if (!is_a_single_shot(request))
    launch.environment["JAVA_TOOL_OPTIONS"].insert(0, "-XX:+AlwaysPreTouch ");
  if (launch.turns) give_jmh_an_executor(launch, request.length, head);
}

}  // namespace

extern const Harness jmh_harness{.name = "jmh",
                                 .main_metric = "time",
                                 .sources = {R"(\.(java|kt|scala)$)", R"(@Benchmark\b)"},
                                 .brief_seconds = 0.1,
                                 .screen_seconds = 0.1,
                                 .default_seconds = 10,
                                 .most_rounds = 12,
                                 .wrote_help = is_jmh_help,
                                 .list = list_jmh,
                                 .arguments = jmh_arguments,
                                 .case_of = case_of_jmh,
                                 // Or two gates on one machine would fail each other.
                                 .java_option = "-Djmh.ignoreLock=true",
                                 .isolates_cases = true,
                                 .warm_up = Harness::WarmUp::found,
                                 .equip = equip_jmh};

}  // namespace perfgate::workload
