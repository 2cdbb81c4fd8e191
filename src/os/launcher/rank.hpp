#pragma once

namespace perfgate::os {

// The launcher as one rank of a parallel job. `argv` has the timeout in microseconds, then the
// program and its arguments. Returns the status to exit with.
//
// The program keeps every descriptor, since one of them may be MPI's line to srun.
int run_as_rank(char** argv);

}  // namespace perfgate::os
