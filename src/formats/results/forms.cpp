#include "formats/results/forms.hpp"

#include <array>

#include "formats/results/readers.hpp"

namespace perfgate::formats {

std::span<const JsonForm> json_forms() {
  static constexpr std::array all{
      JsonForm{"pytest-benchmark", is_pytest_benchmark, read_pytest_benchmark},
      JsonForm{"google-benchmark", is_google_benchmark, read_google_benchmark},
      JsonForm{"benchmarkdotnet", is_benchmarkdotnet, read_benchmarkdotnet},
      JsonForm{"pyperf", is_pyperf, read_pyperf},
      JsonForm{"hyperfine", is_hyperfine, read_hyperfine},
      JsonForm{"nanobench", is_nanobench_json, read_nanobench_json},
      JsonForm{"jmh", is_jmh, read_jmh},
      JsonForm{"vitest", is_vitest, read_vitest},
      JsonForm{"vitest", is_vitest_report, read_vitest_report},
      JsonForm{"criterion", is_criterion_message, read_criterion_message},
      JsonForm{"criterion", is_criterion_baseline, read_criterion_baseline},
      JsonForm{"gungraun", is_gungraun_json, read_gungraun_json},
      JsonForm{"gha-custom", is_gha_custom, read_gha_custom},
      JsonForm{"bencher", is_bencher, read_bencher},
      JsonForm{"swift", is_swift_json, read_swift_json},
  };
  return all;
}

std::span<const TextForm> text_forms() {
  static constexpr std::array all{
      TextForm{"csv", is_csv, read_csv},
      TextForm{"catch2", is_catch2_xml, read_catch2_xml},
      TextForm{"catch2", is_catch2_console, read_catch2_console},
      TextForm{"divan", is_divan, read_divan},
      TextForm{"gungraun", is_gungraun, read_gungraun},
      TextForm{"criterion", is_criterion, read_criterion},
      TextForm{"criterion", is_libtest, read_libtest},
      TextForm{"criterion", is_cargo_failure, read_cargo_failure},
      TextForm{"nanobench", is_nanobench_table, read_nanobench_table},
      TextForm{"wrk", is_wrk, read_wrk},
      TextForm{"go", is_go, read_go},
      TextForm{"graalwasm-memory", is_graalwasm_memory, read_graalwasm_memory},
      TextForm{"benchview", is_benchview, read_benchview},
      TextForm{"swift", is_swift_table, read_swift},
  };
  return all;
}

const TextForm& plainest_form() {
  static constexpr TextForm form{"swift", is_swift_without_a_header, read_swift};
  return form;
}

}  // namespace perfgate::formats
