find_package(GTest REQUIRED)
set(TILEWAVE_PYTHON python3 CACHE STRING "A Python with the packages of tests/requirements.txt")

function(tilewave_set_test_options target)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE tilewave_internal GTest::gmock PkgConfig::Highway)
  # The plain versions are slow to optimise and have little to do.
  target_compile_options(${target} PRIVATE -O1)
  tilewave_set_warnings(${target})
endfunction()

function(tilewave_add_test_program name)
  add_executable(${name} ${ARGN})
  tilewave_set_test_options(${name})
endfunction()

function(tilewave_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "" "RANKS" "COMMAND;ENVIRONMENT")
  if(TEST_RANKS)
    list(PREPEND TEST_COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${TEST_RANKS})
  endif()
  # The tests' odd tasks must not teach the user's own performance models.
  list(PREPEND TEST_ENVIRONMENT STARPU_HOME=${PROJECT_BINARY_DIR}/tests/calibration-${name})
  list(APPEND TEST_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 GTEST_BRIEF=1)
  add_test(NAME ${name} COMMAND ${TEST_COMMAND})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT "${TEST_ENVIRONMENT}")
endfunction()

function(tilewave_add_python_tests name folder)
  tilewave_add_test(${name}
    COMMAND ${TILEWAVE_PYTHON} -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${folder}
    ENVIRONMENT TILEWAVE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${ARGN})
endfunction()

# A process has one runtime, so the tests below the public API need a program of their own.
file(GLOB sources CONFIGURE_DEPENDS core/*_test.cpp schedulers/*_test.cpp)
tilewave_add_test_program(tilewave_core_tests ${sources})
target_link_libraries(tilewave_core_tests PRIVATE GTest::gmock_main PkgConfig::StarPU)
tilewave_add_test(core COMMAND $<TARGET_FILE:tilewave_core_tests>)
tilewave_add_test(core_on_3_ranks RANKS 3 COMMAND $<TARGET_FILE:tilewave_core_tests>)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp codelets/*_test.cpp graph/*_test.cpp io/*_test.cpp
  workflows/*_test.cpp)
list(FILTER sources EXCLUDE REGEX "/(opencl_worker|worker_kinds_test).cpp$")
add_library(tilewave_test_bodies OBJECT ${sources})
tilewave_set_test_options(tilewave_test_bodies)
tilewave_add_test_program(tilewave_tests $<TARGET_OBJECTS:tilewave_test_bodies>)

set(tests $<TARGET_FILE:tilewave_tests>)
tilewave_add_test(library_on_1_worker COMMAND ${tests} ENVIRONMENT STARPU_NCPU=1 STARPU_NCUDA=0)
tilewave_add_test(library_on_3_workers COMMAND ${tests}
  ENVIRONMENT STARPU_NCPU=3 STARPU_NCUDA=0 STARPU_SCHED=lws TILEWAVE_TEST_SEED=2)
tilewave_add_test(library_on_3_ranks RANKS 3 COMMAND ${tests} ENVIRONMENT TILEWAVE_TEST_SEED=3)

foreach(folder IN ITEMS api codelets io workflows tools)
  tilewave_add_python_tests(command_${folder} ${folder})
endforeach()
if(TILEWAVE_PYTHON_PACKAGE)
  tilewave_add_python_tests(python python PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
set_tests_properties(core library_on_1_worker command_api command_io
  PROPERTIES LABELS quick)
# The longest begin first, so that no core is idle at the end.
set_tests_properties(command_tools command_workflows PROPERTIES COST 300)
set_tests_properties(command_codelets command_io PROPERTIES COST 200)

if(NOT TILEWAVE_FUZZERS)
  # This links only if the workflows call nothing that the library hides.
  add_library(tilewave_workflows_alone MODULE $<TARGET_OBJECTS:tilewave_workflows>)
  target_link_libraries(tilewave_workflows_alone PRIVATE tilewave::tilewave fmt::fmt tilewave_opencv)
  target_link_options(tilewave_workflows_alone PRIVATE LINKER:-z,defs)
endif()

# Users may build with -march=native, on processors unlike this one. That changes which of Highway's
# targets are compiled.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(processor IN ITEMS core2 haswell sapphirerapids)
    tilewave_add_test(vectors_compile_for_${processor}
      COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -march=${processor} ${Highway_CFLAGS}
        -D$<TARGET_PROPERTY:PkgConfig::Highway,INTERFACE_COMPILE_DEFINITIONS> -DTILEWAVE_HAS_CUDA=0
        -I${TILEWAVE_PUBLIC_ROOT} -I${PROJECT_BINARY_DIR}/include/codelets
        -I${PROJECT_BINARY_DIR}/include/core -c -o /dev/null
        ${PROJECT_SOURCE_DIR}/codelets/network/convolve_cpu.cpp)
  endforeach()
endif()

include(accelerators.cmake)
add_subdirectory(fuzz)
