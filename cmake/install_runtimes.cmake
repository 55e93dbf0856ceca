# Runs at install time. Copies the CUDA runtime and what tools/dev builds, unless they are the system's own.
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${built_library}
  RESOLVED_DEPENDENCIES_VAR runtimes
  PRE_INCLUDE_REGEXES "^libstarpu" "^libcudart" "^libcsv" "^libnifti2" PRE_EXCLUDE_REGEXES "."
  POST_EXCLUDE_REGEXES "^(/usr)?/lib" CONFLICTING_DEPENDENCIES_PREFIX ignored)
cmake_path(APPEND CMAKE_INSTALL_PREFIX ${own_libraries} OUTPUT_VARIABLE destination)
foreach(runtime IN LISTS runtimes)
  file(INSTALL ${runtime} DESTINATION ${destination} FOLLOW_SYMLINK_CHAIN)
  cmake_path(GET runtime FILENAME name)
  file(REAL_PATH $ENV{DESTDIR}${destination}/${name} copy)
  # It would still look where it was built.
  file(RPATH_REMOVE FILE ${copy})
endforeach()
