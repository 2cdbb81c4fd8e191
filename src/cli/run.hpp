#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "os/host.hpp"

namespace perfgate::cli {

// The whole program. Returns its exit status.
int run(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err,
        os::Host& host);

}  // namespace perfgate::cli
