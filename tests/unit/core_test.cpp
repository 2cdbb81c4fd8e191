#include "model/profile.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"
#include "util/glob.hpp"
#include "util/shell/command.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::testing {

TEST_CASE("units become base units") {
  const auto [text, value, unit] = GENERATE(table<std::string, double, std::string>({
      {"200ms", 0.2, "s"},
      {"30m", 1800, "s"},
      {"3 \u00b5s", 3e-6, "s"},
      {"64MiB", 67108864, "B"},
      {"2kB", 2000, "B"},
      {"5 ops/ms", 5000, "1/s"},
      {"2 Mops/s", 2e6, "1/s"},
      {"4 req/sec", 4, "1/s"},
      {"1.5MB/s", 1.5e6, "B/s"},
      {"7 ns/op", 7e-9, "s"},
      {"12", 12, "count"},
      {"3 widgets", 3, "widgets"},
  }));
  CAPTURE(text);
  const Quantity quantity = parse_quantity(text).value_or(Quantity{});
  CHECK_THAT(quantity.value, near(value));
  CHECK(quantity.unit == unit);
}

TEST_CASE("ambiguous amounts are refused") {
  CHECK_FALSE(parse_quantity("1,5s"));
  CHECK_FALSE(parse_percentage("5"));
  CHECK_FALSE(parse_percentage("-5%"));
  CHECK_FALSE(parse_duration("60"));
  CHECK_FALSE(parse_duration("0s"));
  CHECK_FALSE(parse_number("nan"));
  CHECK_FALSE(parse_number("1e999"));
  CHECK(parse_percentage("12.5 %") == 0.125);
}

TEST_CASE("values are shown in a multiple that suits them") {
  CHECK(format_value(0.0124, "s") == "12.40 ms");
  CHECK(format_value(0.9, "s", 1.1) == "0.900 s");
  CHECK(format_value(1536, "B") == "1.500 KiB");
  CHECK(format_value(512, "B") == "512 B");
  CHECK(format_value(123456, "count") == "123456");
  CHECK(format_value(0, "s") == "0 s");
  CHECK(format_change(0.121) == "+12.1%");
  CHECK(format_change(-0.0001) == "0.0%");
}

TEST_CASE("name globs cross slashes and path globs do not") {
  CHECK(name_matches("micro/*", "micro/BM_sort/1024"));
  CHECK(name_matches("test[1]", "test[1]"));
  CHECK_FALSE(name_matches("micro", "microscope"));
  CHECK(may_name_a_member("*sort*", "micro"));
  CHECK_FALSE(may_name_a_member("macro/*", "micro"));

  CHECK(path_matches("bench/**", "bench/a/b.c"));
  CHECK(path_matches("bench", "bench/a/b.c"));
  CHECK(path_matches("**/*.txt", "a.txt"));
  CHECK_FALSE(path_matches("*.txt", "src/CMakeLists.txt"));
  CHECK_FALSE(path_matches("bench/**", "benchmark.c"));
}

TEST_CASE("printable drops colour and control codes and invalid UTF-8") {
  CHECK(printable("\x1b[31mred\x1b[0m\a \xff\xfe\xc3\xa9\r\n") == "red \u00e9\n");
}

TEST_CASE("a placeholder's value stays text in a shell string") {
  const std::string value = R"(a b'c"d $HOME `id` \ ;*)";
  const std::string script =
      GENERATE("printf %s {x}", "printf %s '{x}'", R"(printf %s "{x}")",
               R"sh(printf %s "$(printf %s {x})")sh", R"(: "it's"; printf %s {x})");
  Command command = shell_command(script);
  command.fill("{x}", value);
  CHECK(Sandbox().sh(command.text()) == value);
}

TEST_CASE("a file past the size limit is refused unread") {
  const Sandbox box;
  box.sh("truncate -s 1T huge");
  CHECK_THAT(error_of([&] { read_file(box.repository() / "huge"); }), has("limit of 256 MiB"));
}

TEST_CASE("a function's bare name has no return type, template arguments or parameters") {
  const auto [whole, bare] = GENERATE(table<std::string, std::string>({
      {"void std::sort<int*, std::less<> >(int*, int*)", "std::sort"},
      {"ns::Map<int, (anonymous namespace)::Key>::find(int) const", "ns::Map::find"},
      {"A::operator()(int) const", "A::operator()"},
      {"operator<<(std::ostream&, A<int> const&)", "operator<<"},
      {"operator new(unsigned long)", "operator new"},
      {"chi.(*node).FindRoute", "chi.(*node).FindRoute"},
      {"parse (app.py)", "parse (app.py)"},
      {"[kernel] for read", "[kernel] for read"},
      {"a < b", "a < b"},
  }));
  CHECK(bare_name(whole) == bare);
}

TEST_CASE("only a shell string that runs one program gives up its shell") {
  const auto in_place = [](const char* text) {
    return shell_command(text).in_place_of_its_shell().text();
  };
  CHECK(in_place(" ./bench --name 'a;b' \"$DATA\"\n") == "exec ./bench --name 'a;b' \"$DATA\"");
  const char* const other =
      GENERATE("./a; ./b", "cd x && ./b", "./a | ./b", "A=1 ./b", "./a\n./b", "time ./b",
               "exec ./b", "setsid ./b", ". ./run", "(./b)", "./a & ./b");
  CHECK(in_place(other) == other);
}

}  // namespace perfgate::testing
