#pragma once

namespace perfgate::os {

// Makes this process and its descendants report each file that they open or execute, and sends
// the descriptor for those reports over `socket`. Does nothing where the kernel refuses. Makes
// only system calls, so it is safe after vfork.
void offer_file_watch(int socket);

}  // namespace perfgate::os
