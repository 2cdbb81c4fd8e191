#include "support/cluster.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "support/catch.hpp"

namespace perfgate::testing {
namespace {

std::string cluster_script() {
  return shell_quote(PERFGATE_SOURCE_DIR "/ci/slurm-cluster");
}

// Prints a field of each job whose folder is in the sandbox, oldest first.
std::string list_sandbox_jobs(const std::string& field) {
  return fmt::format(
      R"(squeue --noheader --states=all --sort=i --format='{} %Z' | grep -F " $HOME/" | cut -d' ' -f1)",
      field);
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
  const char* const shared = std::getenv("PERFGATE_TEST_CLUSTER");
  is_shared_ = shared != nullptr;
  box.environment["SLURM_CONF"] = (is_shared_ ? shared : box.outside() / "slurm") / "slurm.conf";
  box.environment["UCX_TLS"] = "self,sm";  // MPI stays off the network.
  if (!is_shared_)
    box.sh(fmt::format("{} start $OUT/slurm {} --for-tests", cluster_script(), getpid()));
}

Cluster::~Cluster() {
  const std::string leave = is_shared_ ? list_sandbox_jobs("%i") + " | xargs -r scancel --quiet"
                                       : cluster_script() + " stop $OUT/slurm";
  CHECK(box_.try_sh(leave).status == 0);
}

void Cluster::use_spare_nodes() const {
  box_.environment["SBATCH_PARTITION"] = "spare";
  box_.sh(R"sh(scancel --partition=spare
      for node in $(sinfo --noheader --partition=spare --Node --states=down --format=%N); do
        scontrol update nodename=$node state=resume
      done
      timeout 60 sh -c 'until [ "$(sinfo --noheader --partition=spare --format=%D%T)" = 2idle ]
                        do sleep 0.1; done')sh");
}

std::string Cluster::id(int nth) const {
  std::string id = box_.sh(fmt::format("{} | sed -n {}p", list_sandbox_jobs("%i"), nth));
  REQUIRE_FALSE(id.empty());
  return id;
}

std::string Cluster::states() const {
  return box_.sh(list_sandbox_jobs("%T") + " | xargs");
}

void Cluster::await(const std::string& wanted) const {
  for (int tries = 0; tries < 600 && states() != wanted; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  REQUIRE(states() == wanted);
}

}  // namespace perfgate::testing
