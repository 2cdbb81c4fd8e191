#pragma once

#include "app/request.hpp"
#include "app/session.hpp"
#include "formats/profiles/profile_results.hpp"

namespace perfgate::app {

struct JudgeRequest {
  Sides<std::string> paths;  // Each a file, or a folder of them.
  RulesRequest rules;
  std::vector<std::string> accept;
  std::string format;
  formats::MainLoop main_loop;
  std::vector<int> exit_statuses;  // Besides 0, that the commands which hyperfine timed may have.
  std::vector<WarningKind> allowed;
  std::uint64_t seed = std::random_device()();  // Only reported.
};

// Judges results that exist already.
Answer run(const JudgeRequest& request, Session& session);

}  // namespace perfgate::app
