#pragma once

#include "formats/results.hpp"

namespace perfgate::workload {

// Leaves one value for each time that both sides measured in as many rounds. The two differ by the
// median of the rounds' ratios, as a round meets the same machine as the other side's does.
void pair_up_rounds(formats::Results& base, formats::Results& head);

}  // namespace perfgate::workload
