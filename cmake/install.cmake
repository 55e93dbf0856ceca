# What `cmake --install` and CPack deliver. It may be moved, and needs neither checkout nor cache.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/tilewave)
set(own_libraries ${CMAKE_INSTALL_LIBDIR}/tilewave)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET tilewave APPEND PROPERTY INSTALL_RPATH $ORIGIN/tilewave)
if(TILEWAVE_OPENSLIDE)
  set_property(TARGET tilewave tilewave_command
    APPEND PROPERTY INSTALL_RPATH ${TILEWAVE_OPENSLIDE}/lib)
endif()
set_property(TARGET tilewave_command APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})

install(TARGETS tilewave EXPORT tilewave INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS tilewave_command)
install(EXPORT tilewave NAMESPACE tilewave:: FILE tilewave-config.cmake
  DESTINATION ${package_directory})
write_basic_package_version_file(tilewave-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tilewave-config-version.cmake DESTINATION ${package_directory})
install(FILES CHANGELOG.md LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(CODE "
  set(source_directory [[${PROJECT_SOURCE_DIR}]])
  set(header_directory [[${CMAKE_INSTALL_INCLUDEDIR}/tilewave]])
  set(own_libraries [[${own_libraries}]])
  set(built_library [[$<TARGET_FILE:tilewave>]])")
if(TILEWAVE_OWN_OPENSLIDE)
  install(FILES ${TILEWAVE_OWN_OPENSLIDE} DESTINATION ${own_libraries})
  cmake_path(GET TILEWAVE_OWN_OPENSLIDE PARENT_PATH wheel)
  file(GLOB licences ${wheel}-*.dist-info/licenses)
  install(DIRECTORY ${licences}/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/openslide)
endif()
install(SCRIPT cmake/install_headers.cmake)
install(SCRIPT cmake/install_runtimes.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Tilewave authors")
set(CPACK_PACKAGE_DESCRIPTION
  "The tilewave command, and the C++ library with its headers and its own StarPU and OpenSlide.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS usr/${own_libraries})
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
include(CPack)
