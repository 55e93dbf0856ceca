cmake_minimum_required(VERSION 3.25)
project(tilewave VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "Image analysis without tile seams, for images too large for memory")

option(TILEWAVE_TESTS "Build the tests" OFF)
option(TILEWAVE_PYTHON_PACKAGE "Build the Python package, for the Python of the tests" OFF)
option(TILEWAVE_FUZZERS "Build the libFuzzer targets, with Clang" OFF)
option(TILEWAVE_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

# Without optimisation, the kernels are of no use.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O3 -DNDEBUG)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(TILEWAVE_MODULES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tilewave)

include(cmake/conda.cmake)
include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)
include(cmake/layers.cmake)
include(cmake/public_headers.cmake)

set(layers core io schedulers graph codelets workflows)
foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
endforeach()
tilewave_add_libraries()
if(conda_prefixes)
  # Its linker looks for a library's own libraries only under its sysroot.
  target_link_options(tilewave INTERFACE LINKER:--allow-shlib-undefined)
endif()

# Another project that fetches this one builds the library alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_subdirectory(workflows/examples)
add_subdirectory(tools)
include(cmake/install.cmake)
if(TILEWAVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
