#include "os/process/tree/process_tree.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>

#include "util/files.hpp"
#include "util/text.hpp"

namespace perfgate::os {
namespace {

double own_cpu_seconds(pid_t pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) return 0;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// Of a process's or a thread's `stat`, from the end of the name, which may hold any character.
std::vector<std::string> fields_in(const fs::path& folder) {
  std::string stat;
  std::getline(std::ifstream(folder / "stat"), stat, '\0');
  const auto fields =
      words_of(std::string_view(stat).substr(std::min(stat.rfind(')'), stat.size())));
  return {fields.begin(), fields.end()};
}

double cpu_seconds_of_ended_children(pid_t pid) {
  constexpr std::size_t user = 14;    // cutime
  constexpr std::size_t system = 15;  // cstime
  const auto fields = fields_in(fmt::format("/proc/{}", pid));
  if (fields.size() <= system) return 0;
  return (parse_number(fields[user]).value_or(0) + parse_number(fields[system]).value_or(0)) /
         static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace

std::vector<pid_t> descendants_of(pid_t root) {
  std::vector<pid_t> all{root};
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::error_code gone;
    for (fs::directory_iterator thread(fmt::format("/proc/{}/task", all[i]), gone), end;
         thread != end; thread.increment(gone)) {
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) all.push_back(child);
    }
  }
  all.erase(all.begin());
  return all;
}

bool is_a_shell(pid_t pid) {
  std::error_code gone;
  const fs::path program = fs::read_symlink(fmt::format("/proc/{}/exe", pid), gone).filename();
  return std::ranges::count(std::array{"sh", "dash", "bash", "busybox"}, program) > 0;
}

std::string command_of(pid_t pid) {
  std::string command;
  std::getline(std::ifstream(fmt::format("/proc/{}/cmdline", pid)), command);
  std::ranges::replace(command, '\0', ' ');
  return std::string(trim(command));
}

std::string start_time_of(pid_t pid) {
  constexpr std::size_t start = 20;  // starttime
  const auto fields = fields_in(fmt::format("/proc/{}", pid));
  return fields.size() > start && fields[1] != "Z" ? fields[start] : "";
}

double bytes_in(pid_t pid, std::string_view file, std::string_view label) {
  std::ifstream words(fmt::format("/proc/{}/{}", pid, file));
  double kibibytes = 0;
  for (std::string word; words >> word && word != label;) {
  }
  words >> kibibytes;
  return kibibytes * 1024;
}

bool is_busy_below(pid_t root) {
  for (const pid_t pid : descendants_of(root)) {
    std::error_code gone;
    for (fs::directory_iterator thread(fmt::format("/proc/{}/task", pid), gone), end; thread != end;
         thread.increment(gone)) {
      if (const auto fields = fields_in(thread->path()); fields.size() > 1 && fields[1] == "R")
        return true;
    }
  }
  return false;
}

double cpu_seconds_below(pid_t root) {
  double seconds = cpu_seconds_of_ended_children(root);
  for (const pid_t pid : descendants_of(root))
    seconds += own_cpu_seconds(pid) + cpu_seconds_of_ended_children(pid);
  return seconds;
}

}  // namespace perfgate::os
