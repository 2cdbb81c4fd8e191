#pragma once

#include "app/session.hpp"

namespace perfgate::app {

enum class HistoryAction { show, export_runs, merge };
constexpr auto spellings(HistoryAction /*tag*/) {
  return spelled("show", "export", "merge");
}

struct HistoryRequest {
  fs::path file;
  HistoryAction action = HistoryAction::show;
  std::vector<std::string> others;  // To merge in.
  std::vector<std::string> globs;
  std::size_t last = 10'000;
  std::string format = "csv";
  std::string commit;
  std::string output;
};

// Writes any files itself.
Answer run(const HistoryRequest& request, Session& session);

}  // namespace perfgate::app
