#pragma once

#include "app/request.hpp"
#include "app/setup/revisions.hpp"

// What the history keeps of a run, beside its report. Each throws Error, and is called before
// anything is measured.
namespace perfgate::app {

// `head.name` may tell the branch.
RunFacts facts_of_commit(const git::Repository& repository, const StoringRequest& request,
                         const config::Plan& plan, const Source& head,
                         const workspace::Contents& contents);

RunFacts facts_of_comparison(const git::Repository& repository, StoringRequest request,
                             const std::optional<CiEvent>& event, const config::Plan& plan,
                             const Revisions& revisions);

}  // namespace perfgate::app
