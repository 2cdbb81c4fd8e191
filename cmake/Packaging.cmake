# What `cmake --install` installs, and the .deb and tarball that `cpack` makes of it.

include(GNUInstallDirs)
# Libraries from outside the system's folders are still found after the install.
set_target_properties(perfgate PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS perfgate)
install(FILES README.md ARCHITECTURE.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs policies templates TYPE DOC)
install(DIRECTORY ci/workflows DESTINATION ${CMAKE_INSTALL_DOCDIR}/ci)
install(FILES ci/Jenkinsfile ci/Jenkinsfile.sharded ci/gitlab-ci.yml DESTINATION ${CMAKE_INSTALL_DOCDIR}/ci)

# The program writes these from its own options.
function(install_manual form folder name)
  set(file ${PROJECT_BINARY_DIR}/manual/${name})
  add_custom_command(OUTPUT ${file} DEPENDS perfgate VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/manual
    COMMAND perfgate manual ${form} > ${file})
  add_custom_target(manual_${form} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${folder} OPTIONAL)
endfunction()
install_manual(man ${CMAKE_INSTALL_MANDIR}/man1 perfgate.1)
install_manual(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions perfgate)
install_manual(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _perfgate)
install_manual(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d perfgate.fish)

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
