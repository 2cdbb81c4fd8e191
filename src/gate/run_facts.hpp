#pragma once

#include "config/plan.hpp"
#include "gate/revisions.hpp"

// What the history keeps of a run, beside its report. Each throws Error, and is called before
// anything is measured.
namespace perfgate::gate {

// `head.name` may tell the branch.
RunFacts facts_of_commit(const git::Repository& repository, const Request& request,
                         const config::Plan& plan, const Source& head,
                         const workspace::Contents& contents);

RunFacts facts_of_comparison(const git::Repository& repository, const Request& request,
                             const config::Plan& plan, const Revisions& revisions);

}  // namespace perfgate::gate
