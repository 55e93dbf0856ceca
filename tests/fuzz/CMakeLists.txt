# Every build compiles the parsers' callers, which keeps them current.
add_library(tilewave_fuzzed OBJECT parsers.cpp)
target_include_directories(tilewave_fuzzed PUBLIC .. ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(tilewave_fuzzed PUBLIC tilewave_internal nlohmann_json::nlohmann_json)
target_compile_options(tilewave_fuzzed PRIVATE -O1)
tilewave_set_warnings(tilewave_fuzzed)
if(NOT TILEWAVE_FUZZERS)
  add_library(tilewave_fuzz_entry OBJECT entry.cpp)
  target_link_libraries(tilewave_fuzz_entry PRIVATE tilewave_fuzzed)
  target_compile_definitions(tilewave_fuzz_entry PRIVATE PARSER=tiff)
  return()
endif()

# Only the parsers tell the fuzzer where they have been, since that would slow the kernels.
set(coverage -fsanitize=fuzzer-no-link)
target_compile_options(tilewave_io PRIVATE ${coverage})
set(parsing codelets/network/model.cpp core/array.cpp core/geometry/polygons.cpp
  workflows/cores/core_table.cpp workflows/nuclei/report/record.cpp workflows/nuclei/cohort/summary.cpp
  workflows/nuclei/saved_plan.cpp)
list(TRANSFORM parsing PREPEND ${PROJECT_SOURCE_DIR}/)
set_source_files_properties(${parsing} TARGET_DIRECTORY tilewave_codelets tilewave_core tilewave_workflows
  PROPERTIES COMPILE_OPTIONS ${coverage})
# RapidJSON 1.1 adds to a null pointer, to see that its empty stack is full.
set_source_files_properties(${PROJECT_SOURCE_DIR}/io/text/annotations_geojson.cpp
  TARGET_DIRECTORY tilewave_io PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
target_sources(tilewave_fuzzed PRIVATE ${PROJECT_SOURCE_DIR}/tools/cli/quantities.cpp)
target_compile_options(tilewave_fuzzed PRIVATE ${coverage})
target_link_libraries(tilewave_fuzzed PUBLIC fmt::fmt)

add_custom_target(tilewave_fuzzers)
foreach(parser IN ITEMS annotations array cores model nifti paths picture plan quantities record tiff
    zarr)
  add_executable(fuzz_${parser} entry.cpp)
  target_compile_definitions(fuzz_${parser} PRIVATE PARSER=${parser})
  target_link_libraries(fuzz_${parser} PRIVATE tilewave_fuzzed)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  add_dependencies(tilewave_fuzzers fuzz_${parser})
endforeach()
