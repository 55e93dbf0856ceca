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
# that it does not name under USES. KERNELS become tilewave_<name>_cuda, if CUDA is at hand.
function(tilewave_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "SOURCES;KERNELS;USES;LIBRARIES")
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
  target_compile_definitions(${target} PUBLIC TILEWAVE_HAS_CUDA=$<BOOL:${TILEWAVE_HAS_CUDA}>)
  tilewave_set_warnings(${target})

  if(TILEWAVE_HAS_CUDA AND LAYER_KERNELS)
    list(TRANSFORM LAYER_KERNELS PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
    set_property(GLOBAL APPEND PROPERTY TILEWAVE_KERNELS ${LAYER_KERNELS})
    add_library(${target}_cuda OBJECT ${LAYER_KERNELS})
    set_target_properties(${target}_cuda PROPERTIES POSITION_INDEPENDENT_CODE ON
      OPTIMIZE_DEPENDENCIES ON)
    target_link_libraries(${target}_cuda PRIVATE ${target})
    tilewave_set_cuda_options(${target}_cuda)
  endif()
endfunction()

# One shared library: operations register themselves when it loads.
function(tilewave_add_library)
  add_library(tilewave SHARED)
  add_library(tilewave::tilewave ALIAS tilewave)
  set_target_properties(tilewave PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_compile_features(tilewave PUBLIC cxx_std_20)
  # What the headers need in a user's .cu file, for results like the CPU's.
  target_compile_options(tilewave INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;--fmad=false>")
  foreach(layer IN LISTS ARGN)
    target_link_libraries(tilewave
      PRIVATE tilewave_${layer} $<TARGET_NAME_IF_EXISTS:tilewave_${layer}_cuda>)
    target_include_directories(tilewave
      PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/${layer}>)
  endforeach()
endfunction()
