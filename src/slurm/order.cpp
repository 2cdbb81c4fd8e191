#include "slurm/order.hpp"

#include "config/policy/load_policy.hpp"
#include "slurm/parcel.hpp"

namespace perfgate::slurm {

// The bindings fail to compile once a struct has a field that is not named here.

void carry(Parcel& parcel, UsualRule& value) {
  auto& [action, reason, drop_first, min_change, is_detail] = value;
  parcel(action, reason, drop_first, min_change, is_detail);
}

void carry(Parcel& parcel, Metric& value) {
  auto& [name, unit, better, exact, usual] = value;
  parcel(name, unit, better, exact, usual);
}

void carry(Parcel& parcel, Subject& value) {
  auto& [benchmark, group, metric, origin, context, table, is_geomean] = value;
  parcel(benchmark, group, metric, origin, context, table, is_geomean);
}

void carry(Parcel& parcel, Fault& value) {
  auto& [kind, side, message] = value;
  parcel(kind, side, message);
}

void carry(Parcel& parcel, Series& value) {
  auto& [subject, values, lockstep, fault, skipped, schedule, reason, seconds, iterations, notes] =
      value;
  parcel(subject, values, lockstep, fault, skipped, schedule, reason, seconds, iterations, notes);
}

void carry(Parcel& parcel, Machine& value) {
  auto& [hostname, cpu, os, architecture, cores, memory] = value;
  parcel(hostname, cpu, os, architecture, cores, memory);
}

void carry(Parcel& parcel, BatchJob& value) {
  auto& [id, nodes, machine] = value;
  parcel(id, nodes, machine);
}

void carry(Parcel& parcel, Counter& value) {
  auto& [name, unit, total] = value;
  parcel(name, unit, total);
}

void carry(Parcel& parcel, Cost& value) {
  auto& [exclusive, inclusive] = value;
  parcel(exclusive, inclusive);
}

void carry(Parcel& parcel, Region& value) {
  auto& [name, place, costs, calls, busiest, mean, by_run, listed, throttled] = value;
  parcel(name, place, costs, calls, busiest, mean, by_run, listed, throttled);
}

void carry(Parcel& parcel, StackFrame& value) {
  auto& [parent, region, inclusive] = value;
  parcel(parent, region, inclusive);
}

void carry(Parcel& parcel, Section& value) {
  auto& [exclusive, other_row] = value;
  parcel(exclusive, other_row);
}

void carry(Parcel& parcel, Profile& value) {
  auto& [format, part, counters, regions, stacks, sections, other_row, counts_calls, ranks, threads,
         first_threads, sample_cost, totals, notes] = value;
  parcel(format, part, counters, regions, stacks, sections, other_row, counts_calls, ranks, threads,
         first_threads, sample_cost, totals, notes);
}

void carry(Parcel& parcel, measure::Measured& value) {
  auto& [benchmark, series, fault, warnings, notices, profiles, record, job] = value;
  parcel(series, fault, warnings, notices, profiles, job);
}

void carry(Parcel& parcel, measure::Selection& value) {
  auto& [globs] = value;
  parcel(globs);
}

void carry(Parcel& parcel, measure::Options& value) {
  auto& [selection, seed, budget, sample_noise, metrics_elsewhere] = value;
  parcel(selection, seed, budget, sample_noise, metrics_elsewhere);
}

void carry(Parcel& parcel, workspace::Period& value) {
  auto& [start, end] = value;
  parcel(start, end);
}

void carry(Parcel& parcel, workspace::Site& value) {
  auto& [checkout, entry, tree, folder, tmp] = value;
  parcel(checkout, entry, tree, folder, tmp);
}

void carry(Parcel& parcel, workspace::BuiltTree& value) {
  auto& [site, fault, programs, key] = value;
  parcel(site, fault, programs, key);
}

void carry(Parcel& parcel, workspace::Workspace& value) {
  auto& [trees, build, environment, cache_folder, builds] = value;
  parcel(trees, cache_folder, builds);
}

void carry(Parcel& parcel, policy::Layer& value) {
  auto& [match, metric, unit, settings, where, is_flag, own] = value;
  parcel(match, metric, unit, settings, where, is_flag, own);
}

void carry(Parcel& parcel, policy::Policy& value) {
  auto& [name, layers] = value;
  parcel(name, layers);
}

void carry(Parcel& parcel, Order& value) {
  auto& [config_text, config_file, benchmark, timeout, policy, options, workspace] = value;
  parcel(config_text, config_file, benchmark, timeout, policy, options, workspace);
}

void carry(Parcel& parcel, policy::Setting& setting) {
  parcel(setting.key, setting.value);
  if (parcel.is_unpacking()) setting = config::make_setting(setting.key, setting.value);
}

std::string pack(Order order) {
  for (policy::Layer& layer : order.policy.layers)
    std::erase_if(layer.settings, [](const policy::Setting& each) { return each.key.empty(); });
  Parcel parcel;
  parcel(order);
  return parcel.bytes();
}

Order unpack_order(std::string bytes) {
  Order order;
  Parcel(std::move(bytes))(order);
  return order;
}

std::string pack(measure::Measured measured) {
  Parcel parcel;
  parcel(measured);
  return parcel.bytes();
}

measure::Measured unpack_result(std::string bytes) {
  measure::Measured measured;
  Parcel(std::move(bytes))(measured);
  return measured;
}

}  // namespace perfgate::slurm
