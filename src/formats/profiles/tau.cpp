#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "formats/expression.hpp"
#include "formats/profiles/profile_readers.hpp"
#include "formats/profiles/symbols.hpp"
#include "util/names.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

const Expression& tau_heading() {
  static const Expression heading(R"(\s*(\d+) templated_functions(?:_MULTI)?_*(.*?)\s*)");
  return heading;
}

// Lower stands better for the time that a user waits. Clocks are in microseconds.
constexpr std::size_t no_clock = 100;
std::size_t rank_as_clock(std::string_view metric) {
  constexpr auto clocks =
      spelled("TIME", "WALL_CLOCK_TIME", "GET_TIME_OF_DAY", "LINUX_TIMERS", "CLOCK_GET_TIME",
              "MPI_WTIME", "_TIMERS", "CPU_TIME", "VIRTUAL_TIME");
  for (std::size_t i = 0; i < clocks.size(); ++i) {
    if (i == 0 ? metric == clocks[0] : metric.ends_with(clocks.at(i))) return i;
  }
  return metric == "PAPI_TOT_CYC" || metric == "PAPI_TOT_INS" ? no_clock : no_clock + 1;
}

// The files of one run: a metric at a time, and each metric's in the order of the ranks.
class TauReader {
 public:
  TauReader() { out_.profile.counts_calls = true; }

  void read_file(Lines& lines) {
    std::size_t rows = 0;
    std::string metric;
    if (!lines.next() || !tau_heading().matches(lines.text(), &rows, &metric))
      lines.fail("a TAU profile should begin with 'N templated_functions'");
    if (metric.empty()) metric = "TIME";
    const bool is_clock = rank_as_clock(metric) < no_clock;
    counter_ = out_.counter(metric, is_clock ? "s" : "count");
    unit_ = is_clock ? 1e-6 : 1;
    files_.resize(out_.profile.counters.size());
    ++files_[counter_];

    if (!lines.next() || !lines.text().starts_with('#'))
      lines.fail("the second line should be '# Name Calls Subrs Excl Incl ...'");
    for (std::size_t row = 0; row < rows; ++row) {
      if (!lines.next() || !trim(lines.text()).starts_with('"'))
        lines.fail(fmt::format("the first line promises {} timers, and there are {}", rows, row));
      read_row(lines);
    }
    first_threads_sum_ += std::exchange(is_first_thread_, false) ? longest_ : 0;
    longest_ = 0;
    if (!lines.next() || !trim(lines.text()).ends_with(" aggregates"))
      lines.fail(fmt::format("'0 aggregates' should follow the {} timers", rows));
  }

  void end_rank() {
    if (counter_ != 0) return;
    ++ranks_;
    is_first_thread_ = true;
    for (const auto& [number, cost] : std::exchange(on_this_rank_, {})) {
      Region& region = out_.profile.regions[number];
      region.on_busiest_rank = std::max(region.on_busiest_rank, cost);
      region.on_mean_rank += cost;
    }
  }

  Profile finish(const std::string& name) {
    Profile profile = out_.finish();
    if (first_threads_sum_ <= 0)
      throw Error(name + ":1: the profile has no timer with any cost",
                  "check that TAU instruments the program");
    if (std::count(files_.begin(), files_.end(), files_.front()) != std::ssize(files_)) {
      throw Error(name + ":1: some metrics have more files than others",
                  "give the whole trial, and use a new folder for each run");
    }
    const Region& main = profile.main_region();
    for (std::size_t i = 0; i < main.costs.size(); ++i)
      profile.counters[i].total = main.costs[i].inclusive;
    profile.stacks = graph_.unfold(profile);
    profile.ranks = ranks_;
    profile.threads = files_.front();
    profile.first_threads_total = first_threads_sum_ / static_cast<double>(ranks_);
    for (Region& region : profile.regions) region.on_mean_rank /= static_cast<double>(ranks_);
    profile.scale(1 / static_cast<double>(files_.front()));
    return profile;
  }

 private:
  // "name" calls subrs excl incl profilecalls GROUP="..."
  void read_row(const Lines& lines) {
    const std::string_view line = trim(lines.text());
    const std::size_t group = std::min(line.rfind(" GROUP=\""), line.size());
    const std::size_t close = line.rfind('"', group);
    const auto figures = words_of(line.substr(close + 1, group - close - 1));
    if (close == 0 || figures.size() < 5) lines.fail("a timer should have a name and five numbers");
    const std::string_view name = line.substr(1, close - 1);
    std::array<double, 4> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values.at(i) = lines.number(figures[i]);
    const auto [calls, children, exclusive, inclusive] = values;

    // These rows repeat the cost of others.
    if (line.find("TAU_PARAM", group) != std::string_view::npos) return;
    for (const char* const mark : {"> = <", "[CONTEXT]", "[UNWIND]", "[SUMMARY]"}) {
      if (contains(name, mark)) return;
    }
    constexpr std::string_view arrow = " => ";
    if (const std::size_t last = name.rfind(arrow); last != std::string_view::npos) {
      const std::string_view callers = name.substr(0, last);
      const std::size_t before = callers.rfind(arrow);
      if (counter_ == 0) {
        const std::size_t caller =
            region_of(callers.substr(before == std::string_view::npos ? 0 : before + arrow.size()));
        graph_.add(caller, region_of(name.substr(last + arrow.size())), inclusive * unit_);
      }
      return out_.check_limits(lines);
    }
    const std::size_t region = region_of(name);
    out_.check_limits(lines);
    out_.cost(region, counter_).exclusive += exclusive * unit_;
    out_.cost(region, counter_).inclusive += inclusive * unit_;
    if (counter_ != 0) return;
    out_.profile.regions[region].calls += calls;
    on_this_rank_[region] += exclusive * unit_;
    longest_ = std::max(longest_, inclusive * unit_);
    if (exclusive < 0 || exclusive > 1.01 * inclusive + 1)
      add_once(out_.profile.notes,
               "A timer's exclusive cost is negative, or more than its inclusive one: the profile "
               "may be damaged.");
  }

  std::size_t region_of(std::string_view timer) {
    timer = trim(timer);
    if (const auto known = timers_.find(timer); known != timers_.end()) return known->second;
    static const ByteRegex throttle(R"(\s*\[THROTTLED\])");
    static const ByteRegex location(
        R"(\s*\[(?:\{|OpenMP location: *(?:file:)?)(?:[^{}<]*/)?([^{}</]*?)(?:\} *\{| <)(\d+)[^\]]*\])");
    std::string name(timer);
    const bool throttled = RE2::Replace(&name, throttle, "");
    std::string file;
    std::string line;
    if (RE2::PartialMatch(name, location, &file, &line)) RE2::GlobalReplace(&name, location, "");
    // A sampled function has a row for each of its lines.
    const bool sampled = name.starts_with("[SAMPLE]");
    if (sampled) {
      add_once(out_.profile.notes, "The cost of [SAMPLE] rows is also in the timers around them.");
    }
    const std::size_t region =
        out_.region(function_name(name), sampled || line.empty() ? "" : file + ":" + line);
    if (throttled) out_.profile.regions[region].throttled = true;
    return timers_[std::string(timer)] = region;
  }

  ProfileBuilder out_{"tau"};
  CallGraph graph_;
  TextMap<std::size_t> timers_;
  std::unordered_map<std::size_t, double> on_this_rank_;
  std::vector<std::size_t> files_;  // By counter.
  std::size_t ranks_ = 0;
  bool is_first_thread_ = true;
  double longest_ = 0;  // In the present file.
  double first_threads_sum_ = 0;
  std::size_t counter_ = 0;
  double unit_ = 1;
};

std::map<std::size_t, std::vector<fs::path>> files_by_rank(const fs::path& folder) {
  static const Expression name(R"(profile\.(\d+)\.\d+\.\d+)");
  std::map<std::size_t, std::vector<fs::path>> files;
  for (const fs::path& file : visible_items(folder)) {
    std::size_t rank = 0;
    if (name.matches(file.filename().string(), &rank)) files[rank].push_back(file);
  }
  return files;
}

std::vector<fs::path> metric_folders(const fs::path& trial) {
  constexpr std::string_view prefix = "MULTI__";
  std::vector<fs::path> folders = visible_items(trial);
  std::erase_if(folders, [&](const fs::path& folder) {
    return !folder.filename().string().starts_with(prefix) || !fs::is_directory(folder);
  });
  const auto rank = [&](const fs::path& folder) {
    return rank_as_clock(folder.filename().string().substr(prefix.size()));
  };
  std::ranges::stable_sort(folders, {}, rank);
  return folders.empty() ? std::vector{trial} : folders;
}

}  // namespace

bool opens_tau(std::string_view line) {
  return tau_heading().matches(line);
}

Profile read_tau(Lines& lines) {
  TauReader reader;
  reader.read_file(lines);
  reader.end_rank();
  return reader.finish(lines.name());
}

std::optional<Profile> read_tau_trial(const fs::path& folder) {
  TauReader reader;
  std::size_t ranks_named = 0;
  for (const fs::path& metric : metric_folders(folder)) {
    const auto ranks = files_by_rank(metric);
    if (ranks.empty() && metric == folder) return std::nullopt;
    if (ranks.empty()) {
      throw Error(fmt::format("the folder {} has no profile.N.C.T files", quote(metric)),
                  "give the whole trial");
    }
    for (const auto& [rank, files] : ranks) {
      for (const fs::path& file : files) {
        Lines lines(file);
        reader.read_file(lines);
      }
      reader.end_rank();
      ranks_named = rank + 1;
    }
  }
  Profile profile = reader.finish(folder.string());
  if (profile.ranks < ranks_named) {
    profile.notes.push_back(
        fmt::format("Only {} of the first {} ranks left a profile.", profile.ranks, ranks_named));
  }
  return profile;
}

}  // namespace perfgate::formats
