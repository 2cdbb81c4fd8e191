#include "os/process/reach.hpp"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <fstream>

#include "os/launcher/calls.hpp"
#include "os/process/watched_call.hpp"
#include "util/regex.hpp"

namespace perfgate::os {
namespace {

constexpr std::size_t most_paths = 200'000;

class Recorder {
 public:
  Recorder(const seccomp_data& call, const Caller& caller, Reach& reach)
      : call_(call), caller_(caller), reach_(reach) {}

  void record() {
    if (call_.arch != calls::architecture || is_among(calls::out_of_sight)) {
      reach_.is_complete = false;
    } else if (is_among(calls::on_a_path)) {
      ask_about(AT_FDCWD, call_.args[0]);
    } else if (is_among(calls::in_a_folder)) {
      ask_about(number(0), call_.args[1]);
    } else if (is_among(calls::of_listing)) {
      touch(caller_.path(number(0), ""), Contact::listed);
    } else if (is_among(calls::of_sockets)) {
      if (may_reach_a_daemon()) reach_.is_complete = false;
    } else if (call_.nr == SYS_mmap) {
      if ((number(3) & MAP_ANONYMOUS) == 0) touch(caller_.path(number(4), ""), Contact::loaded);
    } else if (!is_among(calls::of_watching)) {
      use_file(decode(call_));
    }
  }

 private:
  [[nodiscard]] int number(int index) const { return static_cast<int>(call_.args[index]); }
  [[nodiscard]] bool is_among(const auto& numbers) const {
    return std::ranges::count(numbers, call_.nr) > 0;
  }

  // The C library tries the socket of a name service that is seldom there.
  [[nodiscard]] bool may_reach_a_daemon() const {
    constexpr int type_bits = 0xf;
    if (call_.nr == SYS_socket)
      return number(0) != AF_UNIX || (number(1) & type_bits) == SOCK_DGRAM;
    const std::string name = caller_.text_at(call_.args[1] + offsetof(sockaddr_un, sun_path));
    std::error_code missing;
    return name.empty() || fs::exists(caller_.path(AT_FDCWD, name), missing);
  }

  // With no name, it asks about a file that is open already.
  void ask_about(int folder, std::uint64_t address) {
    if (const std::string name = caller_.text_at(address); !name.empty())
      touch(caller_.path(folder, name), Contact::asked);
  }

  void use_file(const FileCall& call) {
    const std::string path = caller_.path(call.folder, caller_.text_at(call.path_address));
    if (call.executes) return execute(path);
    if (call.source_address != 0) {
      ask_about(call.source_folder, call.source_address);
      return touch(path, Contact::asked);
    }
    const int flags = call.open_flags;
    std::error_code missing;
    const bool is_fresh =
        (flags & O_TRUNC) != 0 || ((flags & O_CREAT) != 0 && !fs::exists(path, missing));
    if (is_fresh) return touch(path, Contact::emptied);
    touch(path, (flags & O_ACCMODE) == O_WRONLY ? Contact::extended : Contact::read);
  }

  // The kernel opens a script's interpreter by itself.
  void execute(std::string path) {
    constexpr int most_nested = 5;
    static const ByteRegex first_line(R"(^#![ \t]*([^ \t\n]+))");
    for (int depth = 0; depth < most_nested; ++depth) {
      touch(path, Contact::executed);
      std::error_code missing;
      std::string start(256, '\0');
      if (fs::is_regular_file(path, missing))
        std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
      std::string interpreter;
      if (!RE2::PartialMatch(start, first_line, &interpreter)) return;
      path = caller_.path(AT_FDCWD, interpreter);
    }
  }

  void touch(const std::string& path, Contact::Act act) {
    static const ByteRegex way_round(R"(^(/proc/.*/(cwd|root|fd/\d+)|/dev/fd/\d+)/.)");
    static const ByteRegex own_program(R"(^/proc/.*/exe$)");
    static const ByteRegex of_the_kernel(
        R"(^/(proc|sys|dev/(fd|pts))(/|$)|^/dev/(null|zero|full|u?random|tty|std\w+)$)");
    if (path.empty() || RE2::PartialMatch(path, way_round) || reach_.paths.size() > most_paths ||
        (act == Contact::read && RE2::PartialMatch(path, own_program)))
      reach_.is_complete = false;
    if (!reach_.is_complete || RE2::PartialMatch(path, of_the_kernel)) return;

    struct stat status {};
    const bool exists = stat(path.c_str(), &status) == 0;
    // What comes through a pipe or a device is in no file.
    if (exists && act != Contact::asked && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
      reach_.is_complete = false;
    std::error_code missing;
    const std::string real = exists ? fs::canonical(path, missing).string() : "";
    mark(path, act, exists);
    if (!real.empty() && real != path) mark(real, act, exists);
  }

  void mark(const std::string& path, Contact::Act act, bool exists) {
    const auto [place, is_first] = reach_.paths.try_emplace(path);
    Contact& contact = place->second;
    contact.existed = contact.existed || exists;
    contact.was_missing = contact.was_missing || (is_first && !exists);
    contact.is_output = contact.is_output || (is_first && act == Contact::emptied);
    ++contact.times.at(act);
  }

  const seccomp_data& call_;
  const Caller& caller_;
  Reach& reach_;
};

}  // namespace

void add_call(const seccomp_notif& request, const Caller& caller, Reach& reach) {
  if (reach.is_complete) Recorder(request.data, caller, reach).record();
}

}  // namespace perfgate::os
