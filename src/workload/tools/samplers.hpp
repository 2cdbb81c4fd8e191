#pragma once

#include "formats/profiles/profiles.hpp"
#include "workload/program/runner.hpp"

namespace perfgate::workload {

// Takes a profile of one launch of a side at a time. Both steps may throw Error.
class Sampler {
 public:
  virtual ~Sampler() = default;

  // The subject of a failure, in a message.
  [[nodiscard]] virtual std::string name() const = 0;
  virtual void attach(Runner& runner, os::Launch& launch) const = 0;
  // Once that launch has ended. Empty if there are no samples.
  virtual std::optional<Profile> read(Runner& runner) = 0;
};

// How perf finds a sample's callers. Tables work for any native code, and cost far more.
enum class Unwinding { by_frame_pointers, by_tables };

// Names native code, and what Node.js and the JVM compile.
class PerfSampler final : public Sampler {
 public:
  PerfSampler(double period, Unwinding unwinding) : period_(period), unwinding_(unwinding) {}

  [[nodiscard]] std::string name() const override { return "perf record"; }
  void attach(Runner& runner, os::Launch& launch) const override;
  std::optional<Profile> read(Runner& runner) override;

  // Of the samples so far. perf sees only the interpreter there.
  [[nodiscard]] bool saw_mostly_python() const { return 2 * in_python_ > samples_; }
  // Such code has no tables.
  [[nodiscard]] bool saw_a_runtimes_code() const { return saw_a_runtimes_code_; }
  [[nodiscard]] const formats::SampledPlaces& places(Side side) const { return places_[side]; }

 private:
  double period_;  // Seconds between samples.
  Unwinding unwinding_;
  std::size_t samples_ = 0;
  std::size_t in_python_ = 0;
  bool saw_a_runtimes_code_ = false;
  Sides<formats::SampledPlaces> places_;
};

// Names Python's functions, from inside any Python 3.
class PythonSampler final : public Sampler {
 public:
  [[nodiscard]] std::string name() const override { return "sampling Python"; }
  void attach(Runner& runner, os::Launch& launch) const override;
  std::optional<Profile> read(Runner& runner) override;
};

// Throw Error, with a clause as the cause.
void check_ran(const os::Finished& finished, std::string_view tool);
void check_installed(const os::Launch& launch);

}  // namespace perfgate::workload
