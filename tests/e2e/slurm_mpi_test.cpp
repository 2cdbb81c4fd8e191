#include "support/catch.hpp"
#include "support/cluster.hpp"

namespace perfgate::testing {

TEST_CASE("Open MPI 5 gets PMIx from srun or is refused", "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  // It has the libraries of Open MPI 5, and like it finds other ranks through PMIx alone.
  box.write("app.c", R"(#include <stdio.h>
      #include <stdlib.h>
      int main(void) { puts(getenv("PMIX_RANK") ? "2" : "1"); })");
  const std::string config =
      R"([build]
      command = '''
        for name in open-pal mpi; do cc -shared -x c /dev/null -o lib$name.so; done
        cc app.c -o app -L. -Wl,--no-as-needed,-rpath,$PWD -lmpi -lopen-pal'''
      [policy]
      method = 'threshold'
      runs = 2
      )" +
      scored_benchmark("a", "./app", "runner = 'slurm'\nranks_per_node = 2");
  box.write("perfgate.toml", config + "[slurm]\nsrun_args = ['--mpi=pmi2']\n");
  box.commit_change("n", "1", "2");
  const Ran refused = box.gate();
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has("Open MPI 5") && has("--mpi=pmix"));

  box.write("perfgate.toml", config);
  const Ran ran = box.gate();
  if (box.try_sh("srun --mpi=pmix true").status != 0) {
    CHECK_THAT(ran.err, has("Open MPI 5"));
  } else {
    CHECK(ran.result("a", "score")["head"]["median"] == 2.0);
  }
}

}  // namespace perfgate::testing
