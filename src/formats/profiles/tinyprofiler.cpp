
#include <algorithm>
#include <memory>

#include "formats/expression.hpp"
#include "formats/profiles/profile_readers.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::formats {
namespace {

constexpr std::string_view report_opening = "TinyProfiler total time across processes";

// One report, from its first line until the next report or the end. A time is the slowest rank's,
// like the total.
class TinyReport {
 public:
  explicit TinyReport(Lines& lines) : lines_(lines), margin_(lines.text().find(report_opening)) {
    static const Expression totals(R"(\]:\s*(\S+?)\s*\.\.\.\s*(\S+?)\s*\.\.\.\s*(\S+)\s*$)");
    std::string least;
    std::string mean;
    std::string most;
    if (!totals.is_in(lines.text(), &least, &mean, &most))
      lines.fail("the total should be three times, as '1.5 ... 1.6 ... 1.7'");
    out_.profile.counters[out_.counter("time", "s")].total = lines.number(most);
    out_.profile.counts_calls = true;
  }

  void read_line() {
    // mpirun and CI systems put a label or a time before every line.
    const std::string_view line =
        trim(lines_.text().substr(std::min(margin_, lines_.text().size())));
    if (line.starts_with("-----") || line.empty()) {
      if (rows_ > 0) end_table();
    } else if (line.starts_with("Name ")) {
      begin_table(line);
    } else if (table_ != Table::none) {
      ++rows_;
      table_ == Table::memory ? read_memory(line) : read_times(line);
    } else if (static const Expression row(R"(\S.*?(?:\s+[\d.e+-]+){5}%)"); row.matches(line)) {
      lines_.fail("this row has been cut off from its table");
    } else if (constexpr std::string_view begin = "BEGIN REGION "; line.starts_with(begin)) {
      section_ = &out_.profile.sections[clean_line(line.substr(begin.size()))];
    } else if (line.starts_with("END REGION")) {
      section_ = nullptr;
    } else if (line.ends_with(" Memory Usage:")) {
      arena_ = line.substr(0, line.find(' '));
    }
    out_.check_limits(lines_);
  }

  Profile finish() {
    // The oldest layout has no rule under its tables.
    const bool is_open = table_ != Table::none && (rows_ == 0 || closes_tables_);
    if (!has_inclusive_ || is_open || section_ != nullptr || out_.profile.regions.empty())
      lines_.fail("the TinyProfiler report is cut off", "give the log up to the report's end");
    if (exclusive_sum_ < 0.9 * longest_)
      out_.profile.notes.emplace_back(
          "The exclusive times add up to far less than the longest region: rows may be missing.");
    return out_.finish();
  }

 private:
  enum class Table { none, exclusive, inclusive, memory };

  void begin_table(std::string_view heading) {
    rows_ = 0;
    if (contains(heading, "Excl. Max")) table_ = Table::exclusive;
    if (contains(heading, "Incl. Max")) table_ = Table::inclusive;
    if (!contains(heading, "MaxMem")) return;
    table_ = Table::memory;
    memory_words_ =
        (contains(heading, "Nfree") ? 2U : 1U) + (contains(heading, "MaxMem max") ? 12U : 4U);
  }

  void end_table() {
    closes_tables_ = closes_tables_ || contains(lines_.text(), "-----");
    table_ = Table::none;
    rows_ = 0;
  }

  // Names hold spaces, so the figures are counted from the right.
  std::pair<std::string_view, std::vector<std::string_view>> split_row(std::string_view line,
                                                                       std::size_t count) const {
    auto words = words_of(line);
    if (words.size() <= count) lines_.fail(quote(line) + " is not a whole row of the table");
    words.erase(words.begin(), words.end() - static_cast<std::ptrdiff_t>(count));
    return {trim({line.data(), words.front().data()}), words};
  }

  std::size_t region_named(std::string_view name) {
    const std::size_t known = out_.profile.regions.size();
    const std::size_t region = out_.region(name);
    if (region == known) out_.profile.regions[region].listed = false;
    return region;
  }

  // NCalls, Min, Avg, Max, Max %.
  void read_times(std::string_view line) {
    const auto [name, figures] = split_row(line, 5);
    if (!figures[4].ends_with('%')) lines_.fail(quote(line) + " is not a whole row of the table");
    const double calls = lines_.number(figures[0]);
    const double least = lines_.number(figures[1]);
    const double mean = lines_.number(figures[2]);
    const double most = lines_.number(figures[3]);
    if (least < most) out_.profile.ranks = 2;  // It does not say how many.
    const bool exclusive = table_ == Table::exclusive;
    if (section_ == nullptr && exclusive) exclusive_sum_ += mean;
    if (section_ == nullptr && !exclusive) longest_ = std::max(longest_, mean);
    if (name == "Other") {
      if (exclusive) (section_ != nullptr ? section_->other : out_.profile.other) = most;
    } else if (section_ != nullptr) {
      if (exclusive) section_->exclusive[clean_line(name)] = most;
    } else if (const std::size_t number = region_named(name); exclusive) {
      Region& region = out_.profile.regions[number];
      region.listed = true;
      region.calls = calls;
      region.on_mean_rank = mean;
      out_.cost(number, 0).exclusive = region.on_busiest_rank = most;
    } else {
      has_inclusive_ = true;
      out_.cost(number, 0).inclusive = most;
    }
  }

  void read_memory(std::string_view line) {
    const auto [name, figures] = split_row(line, memory_words_);
    const Quantity unit = parse_unit(figures.back());
    if (unit.unit != "B") lines_.fail(quote(figures.back()) + " should be a unit of size");
    const std::size_t region = region_named(name);
    const std::size_t allocations = out_.counter(arena_ + " Nalloc", "count");
    const std::size_t peak = out_.counter(arena_ + " MaxMem", "B");
    out_.cost(region, allocations).exclusive = lines_.number(figures.front());
    out_.cost(region, peak).exclusive = lines_.number(figures[figures.size() - 2]) * unit.value;
  }

  Lines& lines_;
  std::size_t margin_;
  ProfileBuilder out_{"tinyprofiler"};
  Table table_ = Table::none;
  std::size_t rows_ = 0;
  Section* section_ = nullptr;
  std::string arena_;
  std::size_t memory_words_ = 0;
  double exclusive_sum_ = 0;  // On the mean rank, like the next.
  double longest_ = 0;
  bool has_inclusive_ = false;
  bool closes_tables_ = false;
};

}  // namespace

bool opens_tinyprofiler(std::string_view line) {
  return contains(line, report_opening);
}

Profile read_tinyprofiler(Lines& lines) {
  auto report = std::make_unique<TinyReport>(lines);
  std::size_t reports = 1;
  while (lines.next()) {
    if (opens_tinyprofiler(lines.text())) {
      report = std::make_unique<TinyReport>(lines);
      ++reports;
    } else {
      report->read_line();
    }
  }
  Profile profile = report->finish();
  if (reports > 1)
    profile.notes.emplace_back("A log has several TinyProfiler reports; the last one was read.");
  return profile;
}

}  // namespace perfgate::formats
