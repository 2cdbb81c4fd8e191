# Writes `output`, a source file that holds the text of each file that the further arguments match.
function(embed_files output)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(path IN LISTS files)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
    file(READ ${path} text)
    string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "util/embedded.hpp"

const std::map<std::string, std::string_view>& perfgate::embedded_files() {
  static const std::map<std::string, std::string_view> files{
@entries@  };
  return files;
}
]])
endfunction()
