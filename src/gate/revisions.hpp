#pragma once

#include <string>
#include <vector>

#include "gate/request.hpp"
#include "git/repository.hpp"
#include "model/report.hpp"
#include "workspace/lease.hpp"

namespace perfgate::gate {

struct Revisions {
  Sides<Source> sources;
  Sides<workspace::Contents> contents;
  std::string reason;
  std::vector<std::string> warnings;
};

// The two sides that the request's BASE and HEAD stand for, given or not.
Revisions choose_revisions(const git::Repository& repository, const Request& request);

workspace::Contents contents_of(const git::Repository& repository, const git::Commit& commit);

// The request's head, or the working tree, on both sides.
Revisions choose_one_revision(const git::Repository& repository, const Request& request);

}  // namespace perfgate::gate
