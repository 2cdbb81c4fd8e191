#pragma once

#include "formats/collector.hpp"

// `is_` says whether a document looks like that form, and `read_` reads it.
namespace perfgate::formats {

bool is_bencher(const JsonField& root);
void read_bencher(const JsonField& root, Collector& out);
bool is_benchmarkdotnet(const JsonField& root);
void read_benchmarkdotnet(const JsonField& root, Collector& out);
bool is_criterion_baseline(const JsonField& root);
void read_criterion_baseline(const JsonField& root, Collector& out);
bool is_criterion_message(const JsonField& root);
void read_criterion_message(const JsonField& root, Collector& out);
bool is_gha_custom(const JsonField& root);
void read_gha_custom(const JsonField& root, Collector& out);
bool is_google_benchmark(const JsonField& root);
void read_google_benchmark(const JsonField& root, Collector& out);
bool is_gungraun_json(const JsonField& root);
void read_gungraun_json(const JsonField& root, Collector& out);
bool is_hyperfine(const JsonField& root);
void read_hyperfine(const JsonField& root, Collector& out);
bool is_jmh(const JsonField& root);
void read_jmh(const JsonField& root, Collector& out);
bool is_nanobench_json(const JsonField& root);
void read_nanobench_json(const JsonField& root, Collector& out);
bool is_pyperf(const JsonField& root);
void read_pyperf(const JsonField& root, Collector& out);
bool is_pytest_benchmark(const JsonField& root);
void read_pytest_benchmark(const JsonField& root, Collector& out);
bool is_swift_json(const JsonField& root);
void read_swift_json(const JsonField& root, Collector& out);
bool is_vitest(const JsonField& root);
void read_vitest(const JsonField& root, Collector& out);
bool is_vitest_report(const JsonField& root);
void read_vitest_report(const JsonField& root, Collector& out);

bool is_benchview(std::string_view text);
void read_benchview(Collector& out);
bool is_cargo_failure(std::string_view text);
void read_cargo_failure(Collector& out);
bool is_catch2_console(std::string_view text);
void read_catch2_console(Collector& out);
bool is_catch2_xml(std::string_view text);
void read_catch2_xml(Collector& out);
bool is_criterion(std::string_view text);
void read_criterion(Collector& out);
bool is_csv(std::string_view text);
void read_csv(Collector& out);
bool is_divan(std::string_view text);
void read_divan(Collector& out);
bool is_go(std::string_view text);
void read_go(Collector& out);
bool is_graalwasm_memory(std::string_view text);
void read_graalwasm_memory(Collector& out);
bool is_gungraun(std::string_view text);
void read_gungraun(Collector& out);
bool is_libtest(std::string_view text);
void read_libtest(Collector& out);
bool is_nanobench_table(std::string_view text);
void read_nanobench_table(Collector& out);
bool is_swift_table(std::string_view text);
bool is_swift_without_a_header(std::string_view text);
void read_swift(Collector& out);
bool is_wrk(std::string_view text);
void read_wrk(Collector& out);

// If `line` is cargo's announcement of a program, sets `target` to its name, without the hash.
void note_cargo_target(std::string_view line, std::string& target);

}  // namespace perfgate::formats
