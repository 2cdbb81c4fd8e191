#pragma once

#include "core/comparison.hpp"
#include "gate/request.hpp"
#include "git/repository.hpp"

namespace perfgate::gate {

struct Revisions {
  Sides<Source> sources;
  Sides<git::Snapshot> files;
};

// The two sides that the request's BASE and HEAD stand for, given or not.
Revisions choose_revisions(const git::Repository& repository, const Request& request);

// The request's head, or the working tree, on both sides.
Revisions choose_one_revision(const git::Repository& repository, const Request& request);

}  // namespace perfgate::gate
