#pragma once

namespace perfgate::os {

// A TCP port that nothing uses just now. Throws Error if there is none.
int free_port();

// Whether something on this machine's loopback addresses takes a connection there.
bool accepts_connections(int port);

}  // namespace perfgate::os
