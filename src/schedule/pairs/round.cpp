#include "schedule/pairs/round.hpp"

namespace perfgate::schedule {
namespace {

using workload::PairSpec;

// Seconds. Shorter turns are no sharper.
constexpr double short_turn = 0.001;
// From here on, a file's place in memory is too small an effect to pass the threshold.
constexpr double threshold_above_placement = 0.05;

std::vector<PairSpec> specs_for(workload::Workload& workload, const std::vector<Entrant>& entrants,
                                Chance& chance, const os::Host& host) {
  Request all = entrants.front().request;
  const Request::Kind& kind = all.kind;
  PairSpec spec{.way = kind.way,
                .is_briefest = kind.is_briefest,
                .overlap = kind.overlap,
                .sides = {false, false}};
  double added_seconds = 0;
  for (const auto& [id, request, sides, terms] : entrants) {
    spec.cases.push_back(id);
    for (const Side side : both_sides) spec.sides[side] = spec.sides[side] || sides[side];
    all.lanes = std::min(all.lanes, request.lanes);
    all.holds_to_one_core = all.holds_to_one_core && request.holds_to_one_core;
    all.usual_seconds = std::max(all.usual_seconds, request.usual_seconds);
    if (spec.cases.size() > 1) added_seconds += workload.case_at(id).seconds(kind.way);
  }
  if (kind.is_watched) spec.watching = os::Watching::files_and_company;
  if (kind.is_hasty) spec.turn_seconds = short_turn;
  // A side that needs the other's lock would wait for ever.
  if (kind.overlap != Overlap::none)
    spec.timeout =
        10 * (all.usual_seconds + added_seconds) + (kind.overlap == Overlap::slices ? 5 : 1);

  std::vector<PairSpec> specs(all.lanes, spec);
  const bool is_solo = kind.overlap != Overlap::one_core && !kind.is_a_check;
  for (PairSpec& each : specs)
    each.order = is_solo ? chance.solo.next(entrants.front().terms.warm_up) : chance.other.next(0);
  const std::vector<int> cores =
      kind.overlap == Overlap::one_core ? host.cores() : std::vector<int>();
  const std::size_t first_core = cores.empty() ? 0 : chance.other.draw(cores.size());
  for (std::size_t lane = 0; lane < specs.size(); ++lane) {
    specs[lane].lane = lane;
    specs[lane].randomisation = chance.randomisation();
    if (!cores.empty()) {
      specs[lane].core = cores[(first_core + lane) % cores.size()];
    } else if (kind.overlap == Overlap::slices || all.holds_to_one_core) {
      specs[lane].core = host.quiet_core();
    }
  }
  return specs;
}

// A launch is looked into once, for the case that has the gravest failure.
void look_into_failures(workload::Workload& workload, const std::vector<PairSpec>& specs,
                        const std::vector<workload::Runs>& round, double pairs_in_time,
                        std::optional<Way> plainer, std::vector<Part>& parts) {
  std::vector<Sides<workload::Run>> failures;
  for (std::size_t place = 0; place < parts.size(); ++place)
    failures.push_back(failures_in(round, place));
  const auto gravity = [](const Sides<workload::Run>& runs) {
    return runs.head.fault ? (runs.base.fault ? 2 : 3) : (runs.base.fault ? 1 : 0);
  };
  const auto gravest = std::ranges::max_element(failures, {}, gravity);
  if (gravity(*gravest) == 0) return;
  const auto own = static_cast<std::size_t>(gravest - failures.begin());
  const Inquiry inquiry = look_into(workload, specs, own, *gravest, pairs_in_time, plainer);
  for (std::size_t place = 0; place < parts.size(); ++place) {
    if (gravity(failures[place]) == 0) continue;
    parts[place].inquiry =
        place == own ? inquiry : Inquiry{{}, inquiry.excuse, inquiry.blames_the_way};
    parts[place].is_fault_shared =
        failures[place].base.is_fault_shared || failures[place].head.is_fault_shared;
  }
}

}  // namespace

workload::Randomisation Chance::randomisation() {
  constexpr std::size_t page_bytes = 4096;
  // Every seed has nine digits, so that only the padding changes the environment's length.
  constexpr std::size_t least_seed = 100'000'000;
  const std::size_t number = other.draw(page_bytes * 9 * least_seed);
  return {number % page_bytes, std::to_string(least_seed + number / page_bytes)};
}

std::vector<Part> run_round(workload::Workload& workload, const std::vector<Entrant>& entrants,
                            Chance& chance, const os::Host& host, const os::Timer& clock) {
  const Request& request = entrants.front().request;
  const double start = clock.seconds();
  const std::vector<PairSpec> specs = specs_for(workload, entrants, chance, host);
  workload.move_files(specs.front().order, std::ranges::any_of(entrants, [](const Entrant& each) {
                        return each.terms.threshold < threshold_above_placement;
                      }));
  std::vector<workload::Runs> round = workload.take(specs);
  const double launch_seconds = clock.seconds() - start;

  std::vector<Part> parts(entrants.size());
  const auto plainer =
      request.kind.is_relinked ? std::nullopt : plainer_than(request.kind.way, workload.traits());
  if (request.kind.overlap != Overlap::none || plainer) {
    const double pairs_in_time =
        entrants.front().terms.time_limit / std::max(request.usual_seconds, launch_seconds);
    look_into_failures(workload, specs, round, pairs_in_time, plainer, parts);
  }

  // Each is charged for its own time, and an equal part of the start.
  const auto weight_of = [&](const Entrant& each) {
    return workload.case_at(each.id).seconds(request.kind.way) +
           std::max(workload.traits().start_up_seconds, short_turn) /
               static_cast<double>(entrants.size());
  };
  double weights = 0;
  for (const Entrant& each : entrants) weights += weight_of(each);
  const double seconds = clock.seconds() - start;
  for (std::size_t place = 0; place < parts.size(); ++place) {
    Part& part = parts[place];
    part.seconds = seconds * (weight_of(entrants[place]) / weights);
    for (std::size_t lane = 0; lane < specs.size() && !part.inquiry; ++lane) {
      const PairSpec& spec = specs[lane];
      part.pairs.push_back({spec.order, std::move(round[lane][place]), spec.overlap, start,
                            part.seconds, launch_seconds});
    }
  }
  return parts;
}

}  // namespace perfgate::schedule
