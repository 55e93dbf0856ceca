find_package(CLI11 REQUIRED)

# The Python package reads its options by the command's parser.
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER command_sources EXCLUDE REGEX "/main.cpp$")
add_library(tilewave_cli STATIC ${command_sources})
set_target_properties(tilewave_cli PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(tilewave_cli PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tilewave_cli PUBLIC tilewave::tilewave fmt::fmt
  PRIVATE CLI11::CLI11 Boost::headers nlohmann_json::nlohmann_json)
tilewave_set_warnings(tilewave_cli)

add_executable(tilewave_command cli/main.cpp)
set_target_properties(tilewave_command PROPERTIES OUTPUT_NAME tilewave)
target_link_libraries(tilewave_command PRIVATE tilewave_cli)
tilewave_set_warnings(tilewave_command)

if(SKBUILD OR TILEWAVE_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()

add_executable(tilewave_read_with_openslide EXCLUDE_FROM_ALL bench/programs/read_with_openslide.cpp)
target_link_libraries(tilewave_read_with_openslide PRIVATE tilewave_openslide)
tilewave_set_warnings(tilewave_read_with_openslide)

foreach(program partition_costs operations tables models in_memory)
  add_executable(tilewave_${program} EXCLUDE_FROM_ALL bench/programs/${program}.cpp)
  target_link_libraries(tilewave_${program} PRIVATE tilewave::tilewave fmt::fmt)
  tilewave_set_warnings(tilewave_${program})
endforeach()

add_executable(tilewave_wavefront_variants EXCLUDE_FROM_ALL bench/programs/wavefront_variants.cpp)
target_link_libraries(tilewave_wavefront_variants
  PRIVATE tilewave_internal fmt::fmt PkgConfig::Highway)
target_compile_options(tilewave_wavefront_variants PRIVATE -march=native)
tilewave_set_warnings(tilewave_wavefront_variants)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(tilewave_policies EXCLUDE_FROM_ALL
    bench/programs/policies.cpp ${PROJECT_SOURCE_DIR}/tests/support/opencl_worker.cpp)
  target_link_libraries(tilewave_policies
    PRIVATE tilewave_internal fmt::fmt PkgConfig::StarPU OpenCL::OpenCL)
  tilewave_set_warnings(tilewave_policies)
  add_dependencies(tilewave_models tilewave_policies)
endif()

add_custom_target(tilewave_benchmarks)
add_dependencies(tilewave_benchmarks
  tilewave_operations tilewave_read_with_openslide tilewave_wavefront_variants)
find_package(dnnl 2 CONFIG QUIET)
if(dnnl_FOUND)
  add_library(tilewave_onednn_network MODULE EXCLUDE_FROM_ALL bench/programs/onednn_network.cpp)
  target_link_libraries(tilewave_onednn_network PRIVATE DNNL::dnnl)
  tilewave_set_warnings(tilewave_onednn_network)
  add_dependencies(tilewave_benchmarks tilewave_onednn_network)
endif()

foreach(program record rehearse)
  add_executable(tilewave_${program} EXCLUDE_FROM_ALL bench/cluster/${program}.cpp)
  target_link_libraries(tilewave_${program}
    PRIVATE tilewave_internal fmt::fmt nlohmann_json::nlohmann_json)
  tilewave_set_warnings(tilewave_${program})
endforeach()
target_sources(tilewave_rehearse PRIVATE bench/cluster/notes.cpp)

# The study compiles this against a StarPU for SimGrid. The target is for the linter and the editor.
add_library(tilewave_simulate OBJECT EXCLUDE_FROM_ALL bench/cluster/simulate.cpp)
target_link_libraries(tilewave_simulate PRIVATE PkgConfig::StarPU MPI::MPI_CXX)
tilewave_set_warnings(tilewave_simulate)

if(TILEWAVE_HAS_CUDA AND TILEWAVE_TESTS)
  add_executable(tilewave_gpu_kernels bench/programs/gpu_kernels.cpp)
  target_link_libraries(tilewave_gpu_kernels
    PRIVATE tilewave_internal CUDA::cudart fmt::fmt nlohmann_json::nlohmann_json)
  tilewave_set_warnings(tilewave_gpu_kernels)
endif()
