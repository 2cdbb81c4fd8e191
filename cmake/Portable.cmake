# Links the program again, statically, from Debian 12's archives. ci/pack-release packs it.

add_executable(perfgate_portable $<TARGET_OBJECTS:perfgate> cmake/no_ssh.cpp)
add_dependencies(perfgate_portable perfgate)
set_target_properties(perfgate_portable PROPERTIES
  OUTPUT_NAME perfgate RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/portable
  LINK_DEPENDS $<TARGET_FILE:perfgate_library>)
target_link_options(perfgate_portable PRIVATE -static -s LINKER:--gc-sections
  LINKER:-Map=${PROJECT_BINARY_DIR}/portable/perfgate.map)  # A test finds the libraries in it.
target_link_libraries(perfgate_portable PRIVATE $<TARGET_FILE:perfgate_library>
  SQLiteCpp sqlite3 pugixml re2 csv git2 mbedtls mbedx509 mbedcrypto http_parser pcre2-8 z)

# perfgate fetches with the git program, so libgit2's Kerberos and SSH logins are never reached.
# Kerberos has no static library, and SSH would bring in all of OpenSSL.
find_library(GIT2_ARCHIVE libgit2.a REQUIRED)
execute_process(COMMAND ${CMAKE_NM} --undefined-only ${GIT2_ARCHIVE}
  OUTPUT_VARIABLE wanted ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " (gss|GSS|libssh2)_[A-Za-z0-9_]+" logins "${wanted}")
list(TRANSFORM logins STRIP)
list(REMOVE_DUPLICATES logins)
list(REMOVE_ITEM logins libssh2_init libssh2_exit)
foreach(symbol ${logins})
  target_link_options(perfgate_portable PRIVATE LINKER:--defsym=${symbol}=abort)
endforeach()
