#pragma once

#include "formats/collector.hpp"

// `is_` says whether a document looks like that format, and `read_` reads it.
namespace perfgate::formats {

bool is_bencher(const JsonField& root);
void read_bencher(const JsonField& root, Collector& out);
bool is_benchmarkdotnet(const JsonField& root);
void read_benchmarkdotnet(const JsonField& root, Collector& out);
bool is_gha_custom(const JsonField& root);
void read_gha_custom(const JsonField& root, Collector& out);
bool is_google_benchmark(const JsonField& root);
void read_google_benchmark(const JsonField& root, Collector& out);
bool is_hyperfine(const JsonField& root);
void read_hyperfine(const JsonField& root, Collector& out);
bool is_jmh(const JsonField& root);
void read_jmh(const JsonField& root, Collector& out);
bool is_pytest_benchmark(const JsonField& root);
void read_pytest_benchmark(const JsonField& root, Collector& out);
bool is_swift_json(const JsonField& root);
void read_swift_json(const JsonField& root, Collector& out);
bool is_vitest(const JsonField& root);
void read_vitest(const JsonField& root, Collector& out);

bool is_benchview(std::string_view text);
void read_benchview(Collector& out);
bool is_catch2_console(std::string_view text);
void read_catch2_console(Collector& out);
bool is_catch2_xml(std::string_view text);
void read_catch2_xml(Collector& out);
bool is_criterion(std::string_view text);
void read_criterion(Collector& out);
bool is_csv(std::string_view text);
void read_csv(Collector& out);
bool is_go(std::string_view text);
void read_go(Collector& out);
bool is_graalwasm_memory(std::string_view text);
void read_graalwasm_memory(Collector& out);
bool is_libtest(std::string_view text);
void read_libtest(Collector& out);
bool is_swift(std::string_view text);
void read_swift(Collector& out);
bool is_wrk(std::string_view text);
void read_wrk(Collector& out);

}  // namespace perfgate::formats
