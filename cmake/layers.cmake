function(tilewave_set_warnings target)
  set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  # GCC 12 sees overlaps that are not there in std::string.
  list(APPEND warnings $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  if(TILEWAVE_WARNINGS_AS_ERRORS)
    list(APPEND warnings -Werror)
  endif()
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${warnings}>)
endfunction()

# Makes the current folder the target tilewave_<name>. Its headers are reached as
# "tilewave/<name>/..." through an include root of its own, so a folder cannot include from one
# that it does not name under USES.
function(tilewave_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "SOURCES;USES;LIBRARIES")
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/tilewave)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/tilewave/${name} SYMBOLIC)
  list(TRANSFORM LAYER_USES PREPEND tilewave_)

  set(target tilewave_${name})
  add_library(${target} OBJECT ${LAYER_SOURCES})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PUBLIC ${root})
  target_link_libraries(${target} PUBLIC ${LAYER_USES} PRIVATE fmt::fmt ${LAYER_LIBRARIES})
  # Fused multiply-adds would make results depend on the processor.
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off -fno-math-errno -fno-semantic-interposition>)
  tilewave_set_warnings(${target})
endfunction()

# One shared library: operations register themselves when it loads.
function(tilewave_add_library)
  add_library(tilewave SHARED)
  add_library(tilewave::tilewave ALIAS tilewave)
  target_compile_features(tilewave PUBLIC cxx_std_20)
  foreach(layer IN LISTS ARGN)
    target_link_libraries(tilewave PRIVATE tilewave_${layer})
    target_include_directories(tilewave PUBLIC ${PROJECT_BINARY_DIR}/include/${layer})
  endforeach()
endfunction()
