# In the environment of environment.yml, all libraries are its own, and none the system's.
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/dev prefixes
  OUTPUT_VARIABLE conda_prefixes OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
if(conda_prefixes)
  list(PREPEND CMAKE_PREFIX_PATH ${conda_prefixes})
  set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
  list(APPEND CMAKE_INSTALL_RPATH $ENV{CONDA_PREFIX}/lib)
endif()
