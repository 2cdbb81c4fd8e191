#pragma once

#include "app/compare.hpp"

// What someone can do about each result that keeps a run from passing.
namespace perfgate::app {

// `label` is that of --accept-label. `policy` is null where no commit's trailer is read.
void add_ways_to_accept(Report& report, const std::string& label, const policy::Policy* policy);

// The commands are for the reader's own clone, where a CI system's test merge does not exist.
void add_ways_to_reproduce(Report& report, const CompareRequest& request,
                           const git::Repository& repository);

}  // namespace perfgate::app
