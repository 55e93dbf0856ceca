function(tilewave_set_warnings target)
  set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  # GCC 12 sees overlaps that are not there in std::string.
  list(APPEND warnings $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  if(TILEWAVE_WARNINGS_AS_ERRORS)
    list(APPEND warnings -Werror)
  endif()
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${warnings}>)
endfunction()

# Makes the current folder the target tilewave_<name>, from all its sources but those that match
# EXCEPT. Its headers are reached as "tilewave/<name>/..." through an include root of its own, so a
# folder cannot include from one that it does not name under USES.
#
# The .cu files become tilewave_<name>_cuda. Without CUDA, they and the folder cuda/ are left out,
# but for *_both.cu, which hold an operation for both devices and then compile as C++.
function(tilewave_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "EXCEPT" "USES;LIBRARIES")
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/tilewave)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/tilewave/${name} SYMBOLIC)
  list(TRANSFORM LAYER_USES PREPEND tilewave_)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
  if(LAYER_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${LAYER_EXCEPT})
  endif()
  set(kernels ${sources})
  list(FILTER kernels INCLUDE REGEX "\\.cu$")
  list(FILTER sources EXCLUDE REGEX "\\.cu$")
  if(NOT TILEWAVE_HAS_CUDA)
    list(FILTER sources EXCLUDE REGEX "^cuda/")
    list(FILTER kernels INCLUDE REGEX "_both\\.cu$")
    set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
    list(APPEND sources ${kernels})
  endif()

  set(target tilewave_${name})
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PUBLIC ${root})
  target_link_libraries(${target} PUBLIC ${LAYER_USES} PRIVATE fmt::fmt ${LAYER_LIBRARIES})
  # Fused multiply-adds would make results depend on the processor.
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off -fno-math-errno -fno-semantic-interposition>)
  target_compile_definitions(${target} PUBLIC TILEWAVE_HAS_CUDA=$<BOOL:${TILEWAVE_HAS_CUDA}>)
  tilewave_set_warnings(${target})

  if(TILEWAVE_HAS_CUDA AND kernels)
    list(TRANSFORM kernels PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
    set_property(GLOBAL APPEND PROPERTY TILEWAVE_KERNELS ${kernels})
    add_library(${target}_cuda OBJECT ${kernels})
    set_target_properties(${target}_cuda PROPERTIES POSITION_INDEPENDENT_CODE ON
      OPTIMIZE_DEPENDENCIES ON)
    target_link_libraries(${target}_cuda PRIVATE ${target})
    tilewave_set_cuda_options(${target}_cuda)
  endif()
endfunction()

# A shared library of all the layers: operations and formats register themselves when it loads.
function(tilewave_link_layers target)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tilewave BUILD_RPATH ${TILEWAVE_MODULES}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  add_dependencies(${target} tilewave_parquet)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # What the headers need in a user's .cu file, for results like the CPU's.
  target_compile_options(${target} INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;--fmad=false>")
  foreach(layer IN LISTS layers)
    target_link_libraries(${target}
      PRIVATE tilewave_${layer} $<TARGET_NAME_IF_EXISTS:tilewave_${layer}_cuda>)
  endforeach()
  # conda-forge's OpenSlide needs the newer C++ runtime beside it, which programs must load first.
  if(TILEWAVE_OPENSLIDE AND EXISTS ${TILEWAVE_OPENSLIDE}/lib/libstdc++.so)
    target_link_libraries(${target} PUBLIC ${TILEWAVE_OPENSLIDE}/lib/libstdc++.so)
  endif()
endfunction()

# Users get the public headers and symbols alone. Tests and benchmarks link tilewave_internal: the
# same objects, with nothing hidden.
function(tilewave_add_libraries)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  tilewave_link_layers(tilewave)
  add_library(tilewave::tilewave ALIAS tilewave)
  target_include_directories(tilewave PUBLIC $<BUILD_INTERFACE:${TILEWAVE_PUBLIC_ROOT}>)
  target_link_options(tilewave PRIVATE LINKER:--version-script=${exports})
  set_target_properties(tilewave PROPERTIES LINK_DEPENDS ${exports})

  tilewave_link_layers(tilewave_internal EXCLUDE_FROM_ALL)
  set_target_properties(tilewave_internal PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/internal)
  list(TRANSFORM layers PREPEND ${PROJECT_BINARY_DIR}/include/ OUTPUT_VARIABLE roots)
  target_include_directories(tilewave_internal PUBLIC ${roots} ${TILEWAVE_PUBLIC_ROOT})
endfunction()
