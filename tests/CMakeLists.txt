find_package(GTest REQUIRED)
set(TILEWAVE_PYTHON python3 CACHE STRING "A Python with the packages of tests/requirements.txt")

function(tilewave_set_test_options target)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE tilewave::tilewave GTest::gmock PkgConfig::Highway)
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
tilewave_add_test_program(tilewave_core_tests
  core/performance_models_test.cpp core/scratch_space_test.cpp core/sharing_test.cpp
  core/task_queue_test.cpp core/tile_region_test.cpp core/view_test.cpp
  schedulers/line_plans_test.cpp schedulers/partition_test.cpp schedulers/placement_test.cpp)
target_link_libraries(tilewave_core_tests PRIVATE GTest::gmock_main PkgConfig::StarPU)
tilewave_add_test(core COMMAND $<TARGET_FILE:tilewave_core_tests>)
tilewave_add_test(core_on_3_ranks RANKS 3 COMMAND $<TARGET_FILE:tilewave_core_tests>)

add_library(tilewave_test_bodies OBJECT
  support/cases.cpp support/fenced_image.cpp support/main.cpp support/plain.cpp
  codelets/components_test.cpp codelets/declared_test.cpp codelets/geometry_test.cpp
  codelets/morphology_test.cpp codelets/network_test.cpp codelets/objects_test.cpp
  codelets/point_test.cpp
  codelets/filters_test.cpp codelets/outlines_test.cpp codelets/own_test.cpp
  codelets/diffusion_test.cpp codelets/reconstruct_test.cpp codelets/regions_test.cpp
  graph/accelerator_test.cpp graph/builder_test.cpp graph/execution_test.cpp
  graph/ghost_test.cpp graph/in_place_test.cpp graph/strips_test.cpp
  graph/passes_test.cpp graph/random_graph_test.cpp graph/ranks_test.cpp
  graph/iteration_test.cpp graph/small_jobs_test.cpp graph/summary_test.cpp
  workflows/nuclei_test.cpp)
tilewave_set_test_options(tilewave_test_bodies)
tilewave_add_test_program(tilewave_tests $<TARGET_OBJECTS:tilewave_test_bodies>)

set(tests $<TARGET_FILE:tilewave_tests>)
tilewave_add_test(library_on_1_worker COMMAND ${tests} ENVIRONMENT STARPU_NCPU=1 STARPU_NCUDA=0)
tilewave_add_test(library_on_3_workers COMMAND ${tests}
  ENVIRONMENT STARPU_NCPU=3 STARPU_NCUDA=0 STARPU_SCHED=lws TILEWAVE_TEST_SEED=2)
tilewave_add_test(library_on_3_ranks RANKS 3 COMMAND ${tests} ENVIRONMENT TILEWAVE_TEST_SEED=3)

foreach(folder IN ITEMS codelets io workflows tools)
  tilewave_add_python_tests(command_${folder} ${folder})
endforeach()

# A benchmark is built with -march=native, as users' builds may be, on processors unlike this one.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(processor IN ITEMS core2 haswell sapphirerapids)
    tilewave_add_test(vectors_compile_for_${processor}
      COMMAND ${CMAKE_CXX_COMPILER} -march=${processor} ${Highway_CFLAGS}
        -D$<TARGET_PROPERTY:PkgConfig::Highway,INTERFACE_COMPILE_DEFINITIONS>
        -fsyntax-only -include hwy/highway.h -x c++ /dev/null)
  endforeach()
endif()

include(accelerators.cmake)
add_subdirectory(fuzz)
