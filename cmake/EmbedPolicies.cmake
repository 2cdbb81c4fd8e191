# Writes `output`, a source file that holds the text of each file in policies/.
function(embed_policies output)
  file(GLOB policies CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/policies/*.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${policies})
  set(entries "")
  foreach(policy IN LISTS policies)
    get_filename_component(name ${policy} NAME_WE)
    file(READ ${policy} text)
    string(APPEND entries "    {\"${name}\", R\"policy(${text})policy\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "config/built_in_policies.hpp"

const std::map<std::string, std::string_view>& perfgate::config::built_in_policies() {
  static const std::map<std::string, std::string_view> policies{
@entries@  };
  return policies;
}
]])
endfunction()
