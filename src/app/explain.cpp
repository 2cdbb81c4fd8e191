#include "app/explain.hpp"

#include "formats/profiles/profiles.hpp"

namespace perfgate::app {

Answer run(const ExplainRequest& request, Session& session) {
  return attempt(session.heading, [&](Report& report) {
    Profiles profiles;
    for (const Side side : both_sides) {
      report.sources[side].name = request.paths[side];
      profiles[side] =
          formats::combine(formats::read_profile_runs(request.format, request.paths[side]), true);
    }
    report.explanation = explain::compare_profiles(profiles, request.terms);
    report.verdict = Outcome::pass;
  });
}

}  // namespace perfgate::app
