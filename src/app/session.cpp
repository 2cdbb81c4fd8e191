#include "app/session.hpp"

#include "app/ci/environment.hpp"

namespace perfgate::app {

git::Repository Session::repository() const {
  return {fs::current_path(), git_access(), progress};
}

Report attempt(Report report, const std::function<void(Report&)>& work) {
  try {
    work(report);
  } catch (const Error& error) {
    report.fail_with(error.problem());
  } catch (const Interrupted& interrupt) {
    report.fail_with(interrupt.problem());
  } catch (const fs::filesystem_error& error) {
    report.fail_with({error.what(), "check that path's permissions, and the free space"});
  } catch (const std::exception& error) {
    report.fail_with({error.what(), "unless memory ran out, this is a bug in perfgate"});
  }
  return report;
}

}  // namespace perfgate::app
