#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "util/text.hpp"
#include "workload/functions/find_functions.hpp"
#include "workload/program/program.hpp"

namespace perfgate::testing {
namespace {

config::Plan plan_with(const std::string& keys) {
  return plan_of("[[benchmark]]\nname = 'b'\n" + keys, "f");
}

// Its command and its variables, as they are shown for placeholders to be filled.
workload::Program program_of(const std::string& keys) {
  workload::Program program;
  plan_with(keys).benchmarks.at(0).kind->fill(
      {[&](const Command& command) {
         program.command = command.empty() ? program.command : command;
       },
       [&](const Environment& variables) { program.env = variables; }, [](const fs::path&) {}});
  return program;
}

std::string commands_of(const std::string& keys) {
  std::string lines;
  for (const config::Benchmark& each : plan_with(keys).benchmarks)
    lines += fmt::format("{}: {}\n", each.name, each.kind->text());
  return lines;
}

}  // namespace

TEST_CASE("a matrix is expanded in the order written without its exclusions") {
  const std::string expected =
      "b/threads=1/size=s: app -j1 s\nb/threads=1/size=x l: app -j1 'x l'\nb/threads=2/size=x l: "
      "app -j2 'x l'\n";
  const std::string start =
      "command = 'app -j{threads} {size}'\nmatrix = { threads = [1, 2], size = ['s', 'x l']";
  CHECK(commands_of(start + " }\nexclude = [{ threads = 2, size = 's' }]") == expected);
  CHECK(commands_of(start + ", exclude = [{ threads = [2], size = 's' }] }") == expected);
  CHECK(program_of("command = 'a'\nmatrix = { n = 3 }\nenv = { N = '{n} {{n}}' }").env.at("N") ==
        "3 {n}");
}

TEST_CASE("braces that are the shell's or a tool's are left alone") {
  for (const std::string command :
       {"awk '{print}' ${HOME} ${iterations}", "find . -exec a {} ;", "a {1,2} {3}",
        "curl -w %{time_total}", "xargs -I{x} a {x}", "git show HEAD^{tree}",
        "python -c \"print(f'{x}')\"", "a {{x}}"}) {
    CHECK(commands_of("command = '''" + command + " '''") == "b: " + command + " \n");
    CHECK_FALSE(program_of("command = '''" + command + " '''").has_iterations());
  }
  CHECK(commands_of("command = 'a {{x}} ${n} {n}'\nmatrix = { n = ['{n}'] }") ==
        "b/n={n}: a {x} ${n} '{n}'\n");
}

TEST_CASE("only_on keeps a benchmark for the platforms that it names") {
  const auto runs = [](const std::string& value) {
    return plan_with("command = 'a'\nonly_on = " + value).benchmarks.size() == 1;
  };
  CHECK(runs("'Linux'"));
  CHECK(runs("['macos', 'linux']"));
  CHECK(runs("{ os = 'linux' }"));
  CHECK_FALSE(runs("'windows'"));
  CHECK_FALSE((runs("'linux-x86_64'") && runs("{ os = 'linux', arch = 'arm64' }")));
}

TEST_CASE("a mistake in a suite is refused with its line") {
  const auto [keys, message] = GENERATE(table<std::string, std::string>({
      {"command = 'a {thread}'\nmatrix = { threads = [1] }",
       "f:3: 'command' has the unknown placeholder {thread}\nfix: did you mean 'threads'?"},
      {"command = 'a {file}'", "unknown placeholder {file}"},
      {"command = ['a', '{fiel}']\nfor_each = '*'", "did you mean 'file'?"},
      {"command = 'a'\nenv = { A = '{m}' }\nmatrix = { n = 1 }", "f:4: 'env' has the unknown"},
      {"command = 'a'\nmatrix = { n = [] }", "one value or more"},
      {"command = 'a'\nmatrix = { n = [1, 1] }", "has '1' twice"},
      {"command = 'a'\nmatrix = { file = [1] }", "cannot be the name of an axis"},
      {"command = 'a'\nmatrix = { n = [1, 2] }\nexclude = [{ n = 3 }]", "f:5: 'n' names '3'"},
      {"command = 'a'\nmatrix = { n = [1] }\nexclude = [{ n = 1 }]", "leaves nothing"},
      {"command = 'a'\nexclude = ['x.c']", "needs 'for_each'"},
      {"command = 'a'\nonly_on = 'linx'", "did you mean 'linux'?"},
      {"command = 'a'\nvariants = ['lto']", "define it under [[build.variant]]"},
      {"command = 'a'\nmeasure = 'heap'", "needs 'functions'"},
      {"command = 'a'\nfunctions = '*.c'", "cannot go with 'functions'"},
      {"functions = '*.rs'\ntemplate = 't.rs'", "needs a 'compiler'"},
  }));
  const std::string& text = keys;
  CHECK_THAT(error_of([&] { plan_with(text); }), has(message));
}

TEST_CASE("a plan of over 100000 benchmarks is refused") {
  std::string keys = "command = 'a'\n[benchmark.matrix]\n";
  for (int axis = 0; axis < 70; ++axis) keys += fmt::format("a{} = [1, 2]\n", axis);
  CHECK_THAT(error_of([&] { plan_with(keys); }), has("over 100000 benchmarks"));
}

TEST_CASE("only real definitions of bench functions without arguments are found") {
  const std::string source = R"source(
    #include <a'b>
    #define MAKE void bench_macro() { \
      }
    // void bench_comment() {}
    /* void bench_block() {} /* */
    const char* text = "void bench_string() { \" ";
    const char* raw = R"x(void bench_raw() { )" )x";
    char brace = '{'; long big = 1'000;
    void bench_declared();
    void bench_argument(int n) {}
    void my_bench_other() {}
    template <class T> void bench_template() {}
    struct S { void bench_member() {} };
    void S::bench_outside() {}
    #if 0
    #ifdef X
    #endif
    void bench_off() {
    #else
    static int bench_plain(void) {
    #endif
      if (bench_called()) { return 1; } }
    namespace a::b { namespace { auto
      bench_nested () noexcept -> std::vector<int>
      { return {}; } } }
    extern "C" { char* bench_c() { return 0; } })source";
  CHECK(join(workload::find_functions(source, false), " ") ==
        "bench_plain a::b::bench_nested bench_c");
  CHECK(join(workload::find_functions(R"source(
    /* /* */ fn bench_comment() {} */
    fn helper<'a>(x: &'a str) -> &'a str { r#"fn bench_raw() { " "# }
    #[inline] pub fn bench_rust() -> [u8; 2] { [0, 1] }
    func bench_swift() -> Int { 1 })source",
                                      true),
             " ") == "bench_rust bench_swift");
}

TEST_CASE("no function is lost to conditions or macros or attributes") {
  const auto found = [](const std::string& source, bool is_rust = false) {
    return join(workload::find_functions(source, is_rust), " ");
  };
  const std::string last = "\nint bench_b() { return 1; }";
  CHECK(
      found("#ifdef A\nint f(int) {\n#else\nint f() {\n#endif\n}\nstruct S { void bench_m() {} };" +
            last) == "bench_b");
  CHECK(found("#if 0\nsay \"hello\n#endif" + last + " char* s = \"\";") == "bench_b");
  CHECK(found("#if 0 || A\nint bench_a() {}\n#endif" + last) == "bench_a bench_b");
  CHECK(found("#if 1\nint bench_a() {}\n#else\nint bench_no() {}\n#endif\n#if false\nint "
              "bench_off() {}\n#endif") == "bench_a");
  CHECK(found("namespace n __attribute__((visibility(\"hidden\"))) {" + last + "}") ==
        "n::bench_b");
  CHECK(found("void f() { END_OF_FUNCTION" + last) == "bench_b");
  CHECK(found("fn bench_r() -> impl Iterator<Item = u8> { 0..9 }", true) == "bench_r");
}

}  // namespace perfgate::testing
