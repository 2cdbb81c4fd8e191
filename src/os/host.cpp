#include "os/host.hpp"

#include <sched.h>

#include "os/machine.hpp"
#include "util/stopwatch.hpp"

namespace perfgate::os {
namespace {

class RealHost final : public Host {
 public:
  std::vector<Finished> run_together(std::span<const Launch> launches) override {
    return os::run_together(launches);
  }
  [[nodiscard]] double now() const override { return watch_.seconds(); }
  [[nodiscard]] std::vector<int> cores() const override { return allowed_cores(); }
  // The kernel has put perfgate itself where there is room.
  [[nodiscard]] int quiet_core() const override { return sched_getcpu(); }
  [[nodiscard]] double free_memory() const override { return available_memory(); }

 private:
  Stopwatch watch_;
};

}  // namespace

Host& real_host() {
  static RealHost host;
  return host;
}

}  // namespace perfgate::os
