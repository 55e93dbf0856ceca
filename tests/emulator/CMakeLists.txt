# lib/emulated/libtilewave.so: the library's own objects, but with its .cu files built by the host
# compiler, and with a CUDA runtime that runs them. LD_LIBRARY_PATH gives it to any program.
find_package(Boost REQUIRED COMPONENTS context)

get_property(kernels GLOBAL PROPERTY TILEWAVE_KERNELS)
# A GPU faults on a misaligned access, and shifts differently beyond a word's width.
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS
  "-fsanitize=alignment,bounds,shift-exponent,integer-divide-by-zero;-fsanitize-undefined-trap-on-error")

add_library(tilewave_emulated SHARED ${kernels}
  block.cpp counts.cpp grid.cpp memory.cpp runtime_devices.cpp runtime_memory.cpp stream.cpp)
set_target_properties(tilewave_emulated PROPERTIES OUTPUT_NAME tilewave BUILD_RPATH ${TILEWAVE_MODULES}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/emulated)
target_include_directories(tilewave_emulated PRIVATE include ..)
list(TRANSFORM layers PREPEND tilewave_ OUTPUT_VARIABLE objects)
target_link_libraries(tilewave_emulated
  PRIVATE ${objects} Boost::context CUDA::toolkit nlohmann_json::nlohmann_json)
target_compile_options(tilewave_emulated PRIVATE -O2 -ffp-contract=off -fno-strict-aliasing
  -fno-semantic-interposition -ftls-model=initial-exec -Wno-unknown-pragmas)
tilewave_set_warnings(tilewave_emulated)
