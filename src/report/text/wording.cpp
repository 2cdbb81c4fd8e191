#include "report/text/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <unordered_set>

#include "report/text/noise.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

bool has_both_sides(const Result& result) {
  return !result.sides.base.samples.empty() && !result.sides.head.samples.empty();
}

double loss_of(const Result& result) {
  if (result.verdict != Verdict::regressed && result.verdict != Verdict::inconclusive) return 0;
  if (!result.change) return has_both_sides(result) ? std::numeric_limits<double>::max() : 0;
  return result.as_loss(*result.change);
}

int severity_of(const Result& result) {
  constexpr std::array mildest_first{Verdict::ok,      Verdict::improved,     Verdict::added,
                                     Verdict::removed, Verdict::inconclusive, Verdict::accepted,
                                     Verdict::error,   Verdict::regressed};
  if (result.action == Action::ignore && result.verdict != Verdict::error) return -1;
  return static_cast<int>(std::ranges::find(mildest_first, result.verdict) - mildest_first.begin());
}

template <class Test>
std::size_t count_benchmarks(const Report& report, Test test) {
  std::unordered_set<std::string_view> names;
  for (const Result& result : report.results) {
    if (test(result)) names.insert(result.benchmark);
  }
  return names.size();
}

// "'parse' regressed", or "2 of 5 benchmarks regressed, and the worst is 'parse'".
template <class Test>
std::string who(const Report& report, const Result& worst, std::string_view did, Test is_alike) {
  const std::size_t alike = count_benchmarks(report, is_alike);
  if (alike == 1) return fmt::format("{} {}", quote(worst.benchmark), did);
  const std::size_t all = count_benchmarks(report, [&](const Result& result) {
    return result.action != Action::ignore || result.outcome == worst.outcome;
  });
  return fmt::format("{} of {} benchmarks {}, {} {}", alike, all, did,
                     worst.verdict == Verdict::regressed ? "and the worst is" : "among them",
                     quote(worst.benchmark));
}

std::string who(const Report& report, const Result& worst, std::string_view did) {
  return who(report, worst, did, [&](const Result& result) {
    return result.outcome == worst.outcome && result.verdict == worst.verdict;
  });
}

// A change from a base of 0 has no interval, however many values there are.
bool has_too_few_values(const Result& result) {
  return result.verdict == Verdict::inconclusive && result.action == Action::fail &&
         !result.interval &&
         std::min(result.sides.base.samples.size(), result.sides.head.samples.size()) <
             fewest_for_an_interval;
}

std::string why_it_fails(const Report& report, const Result& worst) {
  if (worst.verdict == Verdict::removed) return who(report, worst, "went missing");
  const std::string how = worst.broken_limit
                              ? fmt::format("is past its limit ({})", *worst.broken_limit)
                              : fmt::format("{} against a threshold of {}", change_text(worst),
                                            format_percentage(worst.threshold));
  return printable_line(
      fmt::format("{}: {} {}", who(report, worst, "regressed"), worst.metric, how));
}

// At the worse end of its interval.
double greatest_loss(const Result& result) {
  if (!result.interval) return std::numeric_limits<double>::infinity();
  return result.better == Direction::higher ? -result.interval->low : result.interval->high;
}

// Of the gated results that were not decided. Null if there is none.
const Result* most_uncertain(const Report& report) {
  const Result* worst = nullptr;
  for (const Result& result : report.results) {
    if (result.action == Action::fail && result.verdict == Verdict::inconclusive &&
        (worst == nullptr || greatest_loss(result) > greatest_loss(*worst)))
      worst = &result;
  }
  return worst;
}

std::string what_could_hide_in(const Result& result) {
  const double loss = greatest_loss(result);
  return fmt::format("A loss of {} could be hiding in {} of {}",
                     std::isfinite(loss) ? fmt::format("up to {:.1f}%", 100 * loss) : "any size",
                     printable_line(result.metric), quote(result.benchmark));
}

// Leaves out what the policy or the format chose to ignore.
std::string how_much_was_not_judged(const Report& report) {
  std::size_t judged = 0;
  std::size_t one_sided = 0;
  std::size_t aimless = 0;
  for (const Result& result : report.results) {
    if (result.lacks_direction) {
      ++aimless;
    } else if (result.action != Action::ignore && result.verdict != Verdict::accepted) {
      const bool is_one_sided = result.verdict == Verdict::added ||
                                result.verdict == Verdict::removed || result.skipped ||
                                result.fault;
      ++(is_one_sided ? one_sided : judged);
    }
  }
  std::vector<std::string> reasons;
  if (one_sided > 0) reasons.push_back(fmt::format("{} only on one side", one_sided));
  if (aimless > 0) reasons.push_back(fmt::format("{} with no known direction", aimless));
  if (reasons.empty()) return "";
  const std::size_t left = one_sided + aimless;
  return fmt::format(". {} of {} {} not judged: {}", left, count_of(left + judged, "result"),
                     left == 1 ? "was" : "were", join(reasons, ", "));
}

std::string why_it_passes(const Report& report) {
  if (report.identical) return "the two trees are identical";
  if (std::ranges::all_of(report.results, &Result::is_untouched)) {
    if (report.is_a_part()) return "there is nothing to measure";
    if (!report.results.empty())
      return "the change touches no benchmark's 'paths', so nothing was built or run";
  }
  const auto gated = [](const Result& r) { return r.action == Action::fail; };
  const auto unsure = [&](const Result& r) {
    return gated(r) && r.verdict == Verdict::inconclusive;
  };
  const std::size_t compared = count_benchmarks(report, [&](const Result& r) {
    return gated(r) && (r.verdict == Verdict::ok || r.verdict == Verdict::improved || unsure(r));
  });

  std::vector<std::string> remarks;
  const auto remark = [&](std::string_view what, auto test) {
    if (const auto count = count_benchmarks(report, test)) {
      remarks.push_back(fmt::format("{} {}", count, what));
    }
  };
  const auto is = [](Verdict verdict) {
    return [verdict](const Result& r) { return r.verdict == verdict; };
  };
  remark("inconclusive", unsure);
  remark("worse in a metric that only warns", [](const Result& r) {
    return r.verdict == Verdict::regressed && r.action == Action::warn;
  });
  remark("broken on base", is(Verdict::error));
  remark("unaffected", [](const Result& r) { return r.is_unaffected(); });
  const std::size_t accepted = count_benchmarks(report, is(Verdict::accepted));
  remark("removed", is(Verdict::removed));
  remark("skipped", [](const Result& r) { return r.skipped && r.better; });
  remark("added", is(Verdict::added));
  remark("improved", [&](const Result& r) { return gated(r) && r.verdict == Verdict::improved; });

  const char* const found = count_benchmarks(report, unsure) > 0 ? "proven" : "found";
  std::string text =
      compared == 0 ? "nothing was gated"
                    : fmt::format("no regression {} in {}", found, count_of(compared, "benchmark"));
  if (accepted > 0) {
    const auto worst = std::ranges::max_element(report.results, {}, [](const Result& each) {
      return std::pair(each.verdict == Verdict::accepted, each.as_loss(each.change.value_or(0)));
    });
    const std::string how =
        worst->change ? fmt::format(" ({} {})", printable_line(worst->metric), change_text(*worst))
                      : "";
    const std::string rest = compared == 0 ? ""
                                           : fmt::format(", and no other regression was {} in {}",
                                                         found, count_of(compared, "benchmark"));
    text = (accepted == 1 ? quote(worst->benchmark) + " was accepted"
                          : fmt::format("{} benchmarks were accepted, among them {}", accepted,
                                        quote(worst->benchmark))) +
           how + rest;
  }
  if (!remarks.empty()) text += " (" + join(remarks, ", ") + ")";
  if (!report.remarks.warnings.empty()) text += ", but read the warning before you trust that";
  text += how_much_was_not_judged(report);
  if (const Result* const worst = most_uncertain(report)) text += ". " + what_could_hide_in(*worst);
  return text;
}

std::string reason_for(const Report& report) {
  if (report.verdict == Outcome::pass) return why_it_passes(report);
  if (report.problem && report.verdict == Outcome::error) {
    return printable_line(report.problem->cause);
  }
  if (report.results.empty()) return "there are no results";
  const Result& worst = *worst_first(report).front();
  if (report.verdict == Outcome::fail) return why_it_fails(report, worst);
  if (report.verdict == Outcome::inconclusive) {
    if (worst.layouts && !worst.interval)
      return who(report, worst, "may have regressed, but there was no time to relink");
    return has_too_few_values(worst)
               ? who(report, worst, "had too few values to judge", has_too_few_values)
               : who(report, worst, "may have regressed, but the noise is too great to tell");
  }
  const bool any_compared = std::ranges::any_of(report.results, has_both_sides);
  if (worst.fault && worst.fault->kind == FaultKind::build_failed && !any_compared) {
    return fmt::format("the build of {} failed, so nothing was compared",
                       name_of(worst.fault->side));
  }
  return who(report, worst, "could not be measured");
}

// What else is wrong, beside what decided the verdict.
std::string the_rest_of(const Report& report) {
  if (report.verdict == Outcome::pass) return "";
  const bool problem_was_said = report.problem && report.verdict == Outcome::error;
  std::vector<std::string> parts;
  const auto add = [&](auto is_it, std::string_view did) {
    const auto first = std::ranges::find_if(report.results, is_it);
    if (first == report.results.end() || (first->outcome == report.verdict && !problem_was_said))
      return;
    const std::size_t count = count_benchmarks(report, is_it);
    parts.push_back(fmt::format(
        "{} {}", count == 1 ? quote(first->benchmark) : count_of(count, "benchmark"), did));
  };
  add([](const Result& r) { return r.outcome == Outcome::error; }, "could not be measured");
  add([](const Result& r) { return r.outcome == Outcome::inconclusive; }, "could not be settled");
  add([](const Result& r) { return r.verdict == Verdict::accepted; }, "passed only by acceptance");
  if (report.problem && !problem_was_said) parts.push_back(printable_line(report.problem->cause));
  return parts.empty() ? "" : " Also, " + join(parts, ", and ") + ".";
}

}  // namespace

std::string describe(const Source& source) {
  if (source.commit.empty()) return printable_line(source.name);
  const std::string id = source.commit.substr(0, 10);
  if (source.edited) return printable_line(fmt::format("{}, with edits to {}", source.name, id));
  const bool named_by_id = source.commit.starts_with(source.name);
  return printable_line(
      fmt::format("{}{} {}", id, named_by_id ? "" : " (" + source.name + ")", source.subject));
}

double shown_value(const Result& result, Side side) {
  const Sides<double> own{result.sides.base.get(result.statistic),
                          result.sides.head.get(result.statistic)};
  // A limit is on head's own figure.
  const Side fixed = result.broken_limit ? Side::head : Side::base;
  if (side == fixed || !result.change || *result.change <= -1 || own.base <= 0 || own.head <= 0 ||
      result.noise)
    return own[side];
  const double implied =
      side == Side::head ? own.base * (1 + *result.change) : own.head / (1 + *result.change);
  return std::abs(implied / own[side] - 1) < 1e-4 ? own[side] : implied;
}

std::string value_text(const Result& result, double value, double scale_for) {
  const auto declared =
      result.declared_unit.empty()
          ? std::nullopt
          : format_as_declared(value, result.unit, result.declared_unit, scale_for);
  return printable_line(declared ? *declared : format_value(value, result.unit, scale_for));
}

std::string side_value(const Result& result, Side side) {
  if (result.sides[side].samples.empty()) return "-";
  const double value = shown_value(result, side);
  const double base = shown_value(result, Side::base);
  // A shared multiple would drown a figure that is far from base's.
  const bool comparable =
      std::abs(value) < 100 * std::abs(base) && std::abs(base) < 100 * std::abs(value);
  const double own = result.sides[side].get(result.statistic);
  const bool is_far_from_its_own = std::abs(value - own) > 0.05 * std::abs(own);
  return (is_far_from_its_own ? "~" : "") + value_text(result, value, comparable ? base : value);
}

std::string change_text(const Result& result) {
  if (result.is_unaffected()) return "-";
  if (result.change) return format_change(*result.change);
  return has_both_sides(result) && !result.fault && result.verdict != Verdict::accepted ? "from 0"
                                                                                        : "-";
}

std::string interval_text(const Result& result) {
  if (result.is_unaffected()) return result.method;
  if (!result.interval) return result.method == "exact" ? "exact" : "-";
  return format_interval(result.interval->low, result.interval->high);
}

std::string runs_text(const Result& result) {
  if (result.layouts) return count_of(result.layouts->values.head.size(), "layout");
  const std::size_t base = result.sides.base.samples.size();
  const std::size_t head = result.sides.head.samples.size();
  const std::size_t sharp = result.sides.head.sharp.size();
  if (sharp > 0) return fmt::format("{}+{}", sharp, head);
  // Unless base lacks it or failed, head was measured alone.
  const bool head_failed = result.fault && result.fault->side == Side::head;
  if (base == 0 && head > 0 && (result.verdict == Verdict::ok || head_failed))
    return std::to_string(head);
  if (base != head) return fmt::format("{}/{}", base, head);
  return base == 0 ? "-" : std::to_string(base);
}

bool needs_a_look(const Result& result) {
  return result.outcome != Outcome::pass ||
         (result.verdict != Verdict::ok && result.action != Action::ignore);
}

std::string verdict_text(const Result& result) {
  const std::string verdict = name_of(result.verdict);
  if (result.verdict == Verdict::regressed && result.outcome == Outcome::fail) return "REGRESSED";
  if (result.verdict == Verdict::error) return result.outcome == Outcome::error ? "ERROR" : verdict;
  if (result.skipped && result.verdict == Verdict::inconclusive) return "skipped";
  if (result.action == Action::ignore) return result.better ? verdict + ", ignored" : "not gated";
  const bool worrying =
      result.verdict == Verdict::regressed || result.verdict == Verdict::inconclusive;
  return worrying && result.action == Action::warn ? verdict + ", warns only" : verdict;
}

std::string finding(const Result& result) {
  if (result.fault) return printable_line(result.fault->problem.cause);
  const std::string metric = printable_line(result.metric);
  if (result.is_unaffected()) return metric + " is unaffected by the change";
  if (!has_both_sides(result)) {
    return fmt::format("{} base {}, head {}", metric, side_value(result, Side::base),
                       side_value(result, Side::head));
  }
  return fmt::format("{} {}{}, from {} to {}; {}", metric, change_text(result),
                     result.interval ? " " + interval_text(result) : "",
                     side_value(result, Side::base), side_value(result, Side::head),
                     result.broken_limit ? "limit " + printable_line(*result.broken_limit)
                                         : "threshold " + format_percentage(result.threshold));
}

std::vector<const Result*> worst_first(const Report& report) {
  // Ranks are taken first, as the results of a large suite do not fit in a cache.
  using Ranked = std::pair<std::tuple<Outcome, int, double>, const Result*>;
  std::vector<Ranked> ranked = transformed(report.results, [](const Result& result) {
    return Ranked{{result.outcome, severity_of(result), loss_of(result)}, &result};
  });
  std::ranges::stable_sort(ranked, std::greater(), &Ranked::first);
  return transformed(ranked, &Ranked::second);
}

std::string conclusion(const Report& report) {
  if (!report.summary.empty()) return printable_line(report.summary);
  if (const Result* worst = noisiest(report); worst != nullptr && report.verdict == Outcome::pass) {
    return fmt::format(
        "Within its time limit, this machine can detect a change of {:.2f}% in {} of {}, the "
        "noisiest.",
        100 * worst->noise->detectable, printable_line(worst->metric), quote(worst->benchmark));
  }
  constexpr auto labels = spelled("PASS", "INCONCLUSIVE", "ERROR", "FAIL");
  const Shard shard = report.suite.value_or(SuiteFacts()).shard;
  return fmt::format("{}{}: {}.{}", labels.at(static_cast<std::size_t>(report.verdict)),
                     shard.is_whole() ? "" : " in shard " + shard.text(), reason_for(report),
                     the_rest_of(report));
}

}  // namespace perfgate::report
