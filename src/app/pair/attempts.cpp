#include "app/pair/attempts.hpp"

#include <algorithm>

#include "app/pair/overlays.hpp"

namespace perfgate::app {
namespace {

bool has_a_fault_of(Side side, const Measured& measured) {
  const auto is_its = [&](const std::optional<Fault>& fault) {
    return fault && fault->side == side;
  };
  return is_its(measured.fault) || std::ranges::any_of(measured.series, [&](const Series& each) {
           return is_its(each.fault);
         });
}

bool was_compared(const Measured& measured) {
  return std::ranges::any_of(measured.series, [](const Series& each) {
    return each.is_unaffected || (!each.values.base.empty() && !each.values.head.empty());
  });
}

// It has what concerns none of its harness's cases, such as the names that only base lists.
bool heads_a_harness(const Measured& measured) {
  return measured.is_listed && measured.main.benchmark == measured.name;
}

class Attempts {
 public:
  Attempts(const MeasuringRequest& request, const Pair& pair, const workspace::Project& project,
           Session& session, const AfterAttempt& after_attempt)
      : request_(request),
        pair_(pair),
        project_(project),
        session_(session),
        after_attempt_(after_attempt),
        overlays_(pair, project) {}

  Attempted run() {
    const Step* last_built = nullptr;
    for (const Step& step : overlays_.steps()) {
      const bool is_own = &step == &overlays_.own();
      if (!is_own && is_all_done()) continue;
      if (is_own && is_all_done() && !overlays_.may_hide_a_benchmark()) break;
      if (attempt(step, is_own, !is_own || last_built != nullptr)) {
        last_built = &step;
      } else if (is_own && !is_all_done()) {
        // Base builds only with the overlay, so what it cannot run there is all that can be said.
        attempt(*last_built, true, false);
      }
      if (all_.measurements.interruption) break;
    }
    pair_.setup.drop_allowed(all_.measurements.remarks.warnings);
    return std::move(all_);
  }

 private:
  using Step = Overlays::Step;

  [[nodiscard]] bool is_all_done() const { return all_.setup && unfinished_.empty(); }

  // False if a side could not be built with the overlay, and `may_give_up`. Only an attempt that
  // `is_final` keeps the benchmarks that it could not compare.
  bool attempt(const Step& step, bool is_final, bool may_give_up) {
    const bool is_first = !all_.setup;
    auto setup = std::make_unique<Setup>(pair_.setup);
    setup->expand(&project_, &step.contents);
    workspace::Project project = project_;
    project.base_is_overlaid = step.contents.base.files != overlays_.own().contents.base.files;
    const bool head_is_overlaid = step.contents.head.files != overlays_.own().contents.head.files;
    project.base_may_fail = !is_final;
    project.base_may_hang = !is_final && step.may_add_benchmarks;
    if (!is_first) {
      scope_.benchmarks = unfinished_;
      if (is_final && overlays_.may_hide_a_benchmark())
        scope_.benchmarks->merge(std::set(harnesses_));
      if (!scope_.benchmarks->empty())
        session_.progress.step(unfinished_.empty()
                                   ? "base: listing its own benchmarks, in case head removes one"
                                   : "base: trying again what it could not run with the overlay");
    }

    Pipeline pipeline(request_, *setup, project, step.contents, session_, scope_);
    const auto fault = pipeline.failed_build();
    if (fault && may_give_up && (fault->side == Side::base || head_is_overlaid)) {
      session_.progress.step(fault->problem.cause +
                             (is_final ? "" : ", so it gets less of the overlay"));
      session_.progress.detail(fault->problem.detail);
      return false;
    }
    Measurements part = pipeline.measure();
    if (is_first) {
      all_.share = pipeline.share();
      const auto& elsewhere = all_.share.deal.names_elsewhere();
      scope_.done.insert(elsewhere.begin(), elsewhere.end());
    }
    sort_out(part, is_final || part.interruption, head_is_overlaid, is_first);
    if (std::ranges::any_of(part.benchmarks, was_compared)) part.remarks.add(step.remarks);
    after_attempt_(part, pipeline.executor(), step.contents);
    all_.measurements = merge({std::move(all_.measurements), std::move(part)});
    all_.measurements.is_a_part = !pair_.setup.shard.is_whole();
    all_.removed = setup->expanded.removed;
    if (is_first) all_.setup = std::move(setup);
    return true;
  }

  // Takes out of `part` what another attempt is to measure, and notes what is done.
  void sort_out(Measurements& part, bool is_final, bool head_is_overlaid, bool is_first) {
    unfinished_.clear();
    std::set<std::string> listed_again;
    std::erase_if(part.benchmarks, [&](Measured& measured) {
      const bool is_heading = heads_a_harness(measured);
      if (is_heading) listed_again.insert(measured.name);
      if (is_heading && !measured.fault) harnesses_.insert(measured.name);
      // Every shard lists a harness, and one of them reports the names that only base has.
      if (is_heading && !is_first && !all_.share.deal.reports_the_unmeasured())
        std::erase_if(measured.series, [](const Series& each) { return !each.fault; });
      const bool is_finished =
          has_a_fault_of(Side::head, measured)
              ? !head_is_overlaid
              : is_heading || (was_compared(measured) && !has_a_fault_of(Side::base, measured));
      if (!is_finished && !is_final) {
        unfinished_.insert(measured.name);
        return true;
      }
      for (const Sample& sample : measured.samples) scope_.seconds_spent += sample.seconds;
      if (is_heading || !measured.is_listed) return false;
      scope_.done.insert(measured.main.benchmark);
      for (const Series& series : measured.series) scope_.done.insert(series.subject.benchmark);
      return false;
    });
    std::erase_if(all_.measurements.benchmarks, [&](const Measured& earlier) {
      return heads_a_harness(earlier) && listed_again.contains(earlier.name);
    });
  }

  const MeasuringRequest& request_;
  const Pair& pair_;
  const workspace::Project& project_;
  Session& session_;
  const AfterAttempt& after_attempt_;
  Overlays overlays_;
  Scope scope_;
  std::set<std::string> unfinished_;  // Benchmarks of the plan, as is the next.
  std::set<std::string> harnesses_;
  Attempted all_;
};

}  // namespace

Attempted attempt_pair(const MeasuringRequest& request, const Pair& pair,
                       const workspace::Project& project, Session& session,
                       const AfterAttempt& after_attempt) {
  return Attempts(request, pair, project, session, after_attempt).run();
}

}  // namespace perfgate::app
