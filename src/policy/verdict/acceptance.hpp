#pragma once

#include "model/report.hpp"
#include "policy/policy.hpp"

namespace perfgate::policy {

// False if none of `accepted` names it, or it needs no acceptance, or cannot have one.
bool accept_if_asked(Result& result, const std::vector<Acceptance>& accepted, bool trailers_count);

// Gives a finished report of one suite the verdict that it would have had with these.
void accept_in(Report& report, const std::vector<Acceptance>& accepted);

}  // namespace perfgate::policy
