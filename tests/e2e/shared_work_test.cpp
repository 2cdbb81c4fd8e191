#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

constexpr const char* exact_policy =
    "[policy]\nruns = 2\nmethod = 'threshold'\nlayout = 'as-built'\n";

void write_crate(const Sandbox& box, const fs::path& folder, const std::string& name, int cost) {
  box.write(folder / "Cargo.toml", "[package]\nname = '" + name + "'\nversion = '1.0.0'\n");
  box.write(folder / ".cargo-checksum.json", R"({"files": {}})");
  box.write(folder / "src/lib.rs", "pub fn cost() -> u32 { " + std::to_string(cost) + " }");
}

void write_app(const Sandbox& box, const fs::path& registry) {
  box.write(".cargo/config.toml",
            "source.crates-io.replace-with = 'here'\nsource.here.directory = '" +
                registry.string() + "'\n");
  box.write("Cargo.toml",
            "[package]\nname = 'app'\nversion = '1.0.0'\nedition = '2021'\n"
            "[dependencies]\nforeign = '1'\nown = { path = 'own' }\n");
  box.write("src/main.rs", R"(fn main() { println!("{}", foreign::cost() * own::cost()); })");
  box.write("perfgate.toml", "[build]\ncommand = 'cargo build'\n" +
                                 scored_benchmark("b", "target/debug/app") + exact_policy);
}

}  // namespace

TEST_CASE("the second side finds in ccache what did not change, and compiles what did") {
  const Sandbox box;
  if (box.try_sh("ccache --version").status != 0) return skip("it needs ccache");
  box.write(
      "perfgate.toml",
      "[build]\ncommand = 'for f in main cost; do ccache cc -g -c \"$PWD/$f.c\"; done; cc *.o'\n" +
          scored_benchmark("b", "./a.out") + exact_policy);
  const bool finds_files = GENERATE(false, true);
  box.write("main.c",
            std::string("#include <stdio.h>\nint cost(void);\nint main(void) {\n") +
                (finds_files ? "if (chdir(\"/\") || !fopen(__FILE__, \"r\")) return 1;\n" : "") +
                "printf(\"%d\\n\", cost()); }\n");
  box.sh("sed -i '1i #include <unistd.h>' main.c");
  box.commit_change("cost.c", "int cost(void) { return 1; }", "int cost(void) { return 2; }");
  const Ran ran = box.gate();
  INFO(ran.text());
  CHECK(ran.verdict("b", "score") == "regressed");
  CHECK(box.sh("ccache --print-stats | awk '/cache_hit/ { n += $2 } END { print n }'") ==
        (finds_files ? "0" : "1"));
}

TEST_CASE("a crate from outside the project is compiled once, and any from inside on each side") {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh("cargo --version").status != 0) return skip("it needs cargo");
  const bool is_vendored = GENERATE(false, true);
  const fs::path registry = is_vendored ? "vendor" : box.outside() / "registry";
  write_app(box, registry);
  for (const int cost : {1, 2}) {
    write_crate(box, registry / "foreign", "foreign", is_vendored ? cost : 1);
    write_crate(box, "own", "own", cost);
    box.commit();
  }
  const Ran ran = box.gate();
  INFO(ran.text());
  CHECK_THAT(ran.result("b", "score")["change"].asDouble(), near(is_vendored ? 3 : 1, 1e-6));
  CHECK(box.sh("cat " + shell_quote(box.cache().string()) +
               "/*/build.log | grep -c 'Compiling foreign'") == (is_vendored ? "2" : "1"));
}

TEST_CASE("a crate whose build script may have read a changed file is compiled on each side") {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh("cargo --version").status != 0) return skip("it needs cargo");
  const fs::path crate = box.outside() / "registry/foreign";
  write_app(box, crate.parent_path());
  write_crate(box, "own", "own", 1);
  write_crate(box, crate, "foreign", 1);
  box.write(crate / "src/lib.rs", R"(pub fn cost() -> u32 { env!("COST").parse().unwrap() })");
  box.write(crate / "build.rs", R"(fn main() {
    let file = std::env::var("OUT_DIR").unwrap() + "/../../../../../cost.txt";
    println!("cargo:rustc-env=COST={}", std::fs::read_to_string(file).unwrap()); })");
  box.commit_change("cost.txt", "1", "2");
  CHECK(box.gate().verdict("b", "score") == "regressed");
}

}  // namespace perfgate::testing
