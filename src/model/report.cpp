#include "model/report.hpp"

namespace perfgate {

bool Result::is_named_by(const std::string& glob) const {
  Subject subject{.benchmark = benchmark, .group = group, .context = context, .table = table};
  const std::string shown_context = Identity{"", context}.full();
  if (benchmark.ends_with(shown_context))
    subject.benchmark.resize(benchmark.size() - shown_context.size());
  return subject.is_named_by(glob);
}

}  // namespace perfgate
