#pragma once

#include "app/session.hpp"
#include "app/setup/setup.hpp"
#include "report/listing.hpp"

namespace perfgate::app {

struct ListRequest {
  RulesRequest rules;
  Shard shard;
};

// The benchmarks, and the rule that each gets. It needs no repository.
Answer run(const ListRequest& request, Session& session);

// `setup` is expanded, and must outlive the listing.
report::Listing listing_of(const Setup& setup);

}  // namespace perfgate::app
