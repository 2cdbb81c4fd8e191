#pragma once

#include <span>
#include <vector>

#include "os/process/run.hpp"

namespace perfgate::os {

// The machine, as building and measuring see it. Tests script one with a clock of its own.
class Host {
 public:
  virtual ~Host() = default;

  // As os::run_together.
  virtual std::vector<Finished> run_together(std::span<const Launch> launches) = 0;
  Finished run(const Launch& launch) { return std::move(run_together({&launch, 1}).front()); }

  // In seconds, from any start.
  [[nodiscard]] virtual double now() const = 0;

  // Those that programs may be held to. No two are threads of one physical core.
  [[nodiscard]] virtual std::vector<int> cores() const = 0;
  // How many cores' worth of time a container may use; infinite if nothing limits it.
  [[nodiscard]] virtual double core_quota() const = 0;
  // One where there is room just now; -1 if that is not known.
  [[nodiscard]] virtual int quiet_core() const = 0;
  // In bytes.
  [[nodiscard]] virtual double free_memory() const = 0;
};

// This machine.
Host& real_host();

class Timer {
 public:
  explicit Timer(const Host& host) : host_(&host), start_(host.now()) {}

  [[nodiscard]] double seconds() const { return host_->now() - start_; }

 private:
  const Host* host_;
  double start_;
};

}  // namespace perfgate::os
