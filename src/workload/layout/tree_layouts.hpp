#pragma once

#include "workload/kind.hpp"

namespace perfgate::workload {

// Layouts of the native programs and shared libraries that each side ran from its tree, where they
// differ between the sides. A layout takes the built file's place for one pair at a time.
std::unique_ptr<Layouts> layouts_of(const Sides<os::FileUse>& use, const LayoutRequest& request,
                                    const config::Benchmark& benchmark, Context& context);

}  // namespace perfgate::workload
