# One Slurm for all of cluster_tests. CTest reads this file at each run, so each run has its own.
if(NOT cluster_tests)
  return()
endif()
foreach(program sbin/slurmctld sbin/slurmd sbin/munged bin/sbatch)
  if(NOT EXISTS /usr/${program})
    return()  # The tests skip themselves.
  endif()
endforeach()

# The build folder's path may be too long for a socket.
set(temporary "$ENV{TMPDIR}")
if(NOT temporary)
  set(temporary /tmp)
endif()
string(RANDOM LENGTH 8 suffix)
set(folder "${temporary}/perfgate-slurm-${suffix}")
set(script "${CMAKE_CURRENT_LIST_DIR}/../ci/slurm-cluster")

# The owner is CTest, so the cluster stops even if CTest is killed. --repeat runs this again.
add_test("start the Slurm cluster" sh -c
  "test -d \"$1\" || env -i PATH=/usr/bin:/bin \"$0\" start \"$1\" $PPID --for-tests" "${script}" "${folder}")
add_test("stop the Slurm cluster" "${script}" stop "${folder}")
set_tests_properties("start the Slurm cluster" PROPERTIES FIXTURES_SETUP cluster)
set_tests_properties("stop the Slurm cluster" PROPERTIES FIXTURES_CLEANUP cluster)
set_tests_properties(${cluster_tests} PROPERTIES
  FIXTURES_REQUIRED cluster ENVIRONMENT "PERFGATE_TEST_CLUSTER=${folder}")
