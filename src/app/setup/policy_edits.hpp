#pragma once

#include <functional>
#include <string>

#include "policy/policy.hpp"

// Policies for the comparisons that the gate makes of its own accord.
namespace perfgate::app {

policy::Setting percentage_setting(const std::string& key, double fraction);

// Every setting of `key`, which fills `field`, gets what `edit` makes of its value.
void edit_percentages(policy::Policy& policy, const std::string& key, double policy::Rule::*field,
                      const std::function<double(double)>& edit);

// For two commits far apart: only the change counts, with no `max` or `min`, and a rule may match
// nothing.
policy::Policy for_changes_alone(policy::Policy policy);

}  // namespace perfgate::app
