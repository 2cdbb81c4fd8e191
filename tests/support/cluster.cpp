#include "support/cluster.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "support/catch.hpp"

namespace perfgate::testing {
namespace {

std::string cluster_script() {
  return shell_quote(PERFGATE_SOURCE_DIR "/ci/slurm-cluster");
}

}  // namespace

bool Cluster::is_installed() {
  for (const char* const program :
       {"sbin/slurmctld", "sbin/slurmd", "sbin/munged", "bin/sbatch", "bin/mpicxx"}) {
    if (fs::exists(fs::path("/usr") / program)) continue;
    skip("it needs Slurm and MPI, which 'ci/install-deps slurm' installs");
    return false;
  }
  return true;
}

Cluster::Cluster(Sandbox& box) : box_(box) {
  box.environment["SLURM_CONF"] = box.outside() / "slurm/slurm.conf";
  box.environment["UCX_TLS"] = "self,sm";  // MPI stays off the network.
  box.sh(fmt::format("{} start $OUT/slurm {}", cluster_script(), getpid()));
}

Cluster::~Cluster() {
  CHECK(box_.try_sh(cluster_script() + " stop $OUT/slurm").status == 0);
}

std::string Cluster::states() const {
  return box_.sh("squeue --noheader --states=all --sort=i --format=%T | xargs");
}

void Cluster::await(const std::string& wanted) const {
  for (int tries = 0; tries < 600 && states() != wanted; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  REQUIRE(states() == wanted);
}

}  // namespace perfgate::testing
