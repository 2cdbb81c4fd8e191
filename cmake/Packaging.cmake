# What `cmake --install` installs, and the .deb and tarball that `cpack` makes of it.

include(GNUInstallDirs)
# Libraries from outside the system's folders are still found after the install.
set_target_properties(perfgate PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS perfgate)
install(FILES README.md ARCHITECTURE.md TYPE DOC)
install(DIRECTORY docs policies templates TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The perfgate project")
set(CPACK_PACKAGE_VENDOR perfgate)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "performance-regression gate for two git commits")
set(CPACK_PACKAGE_DESCRIPTION "Builds a base and a head commit, measures both on one machine, and
says whether the change made the program slower or bigger.")
set(CPACK_PACKAGE_FILE_NAME perfgate-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git-lfs, valgrind")
include(CPack)
