#pragma once

#include <functional>

#include "os/host.hpp"

namespace perfgate::testing {

// What a scripted program does in one launch.
struct Behaviour {
  double cpu_seconds = 0.1;
  double waiting_seconds = 0;
  double threads = 1;  // That share its work, if it has the cores.
  double peak_bytes = 4e6;
  std::string prints;
  std::optional<std::string> failure;  // As in os::Finished, like the next.
  bool crashed = false;
  std::optional<os::FileUse> uses;  // Seen if the launch is watched, like the next.
  std::string writes;               // A file in its working folder.
  os::TurnsTaken turns;
};

// A machine of two cores whose clock moves only by what its programs take. Nothing really runs.
class ScriptedHost final : public os::Host {
 public:
  // `at_once` counts the launches that run together, this one too.
  using Script = std::function<Behaviour(const os::Launch& launch, std::size_t at_once)>;

  explicit ScriptedHost(Script script) : script_(std::move(script)) {}

  std::vector<os::Finished> run_together(std::span<const os::Launch> launches) override;
  [[nodiscard]] double now() const override { return now_; }
  [[nodiscard]] std::vector<int> cores() const override { return {0, 1}; }
  [[nodiscard]] double core_quota() const override { return 2; }
  [[nodiscard]] int quiet_core() const override { return 1; }
  [[nodiscard]] double free_memory() const override { return 8e9; }

 private:
  Script script_;
  double now_ = 0;
};

}  // namespace perfgate::testing
