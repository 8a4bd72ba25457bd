# `cmake --install`, and the Debian package that `cpack` makes of it.

# The program finds the library by a relative path, so an installation can be moved.
if(NOT LATDB_PORTABLE)
  set_target_properties(latdb latdb_extension PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS latdb)
install(TARGETS latdb_extension DESTINATION ${CMAKE_INSTALL_LIBDIR}/latdb)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)

# The program writes its own manual page and completions.
if(NOT CMAKE_CROSSCOMPILING)
  set(share ${PROJECT_BINARY_DIR}/share)
  file(MAKE_DIRECTORY ${share})
  add_custom_command(
    OUTPUT ${share}/latdb.1 ${share}/latdb ${share}/_latdb ${share}/latdb.fish
    COMMAND latdb manual --format man > ${share}/latdb.1
    COMMAND latdb completions bash > ${share}/latdb
    COMMAND latdb completions zsh > ${share}/_latdb
    COMMAND latdb completions fish > ${share}/latdb.fish
    DEPENDS latdb
    COMMENT "Writing the manual page and completions"
    VERBATIM)
  add_custom_target(latdb_share ALL DEPENDS ${share}/latdb.1)

  install(FILES ${share}/latdb.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${share}/latdb DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${share}/latdb.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  # Under /usr, Debian's zsh looks in a folder of its own. The prefix is known only when installing.
  install(CODE [[
    set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
      set(zsh_folder vendor-completions)
    endif()]])
  install(FILES ${share}/_latdb DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_folder}")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The latdb developers")
set(CPACK_PACKAGE_DESCRIPTION
    "latdb stores latency samples and profiles in an SQLite file, reports exact
percentiles, and judges regressions. It comes with an SQLite extension that
adds percentile() and its family to any client.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
if(LATDB_PORTABLE)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.17)")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "sqlite3 (>= 3.40), tzdata, ca-certificates")
else()
  # dpkg-shlibdeps finds the libraries. It cannot see what the views, `latdb shell`, a cluster and --tz need.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsqlite3-0 (>= 3.40), sqlite3 (>= 3.40), libcurl4, tzdata")
endif()
include(CPack)
