tilewave_add_layer(codelets
  USES graph
  LIBRARIES Boost::headers PkgConfig::Highway nlohmann_json::nlohmann_json)
set(weights ${CMAKE_CURRENT_SOURCE_DIR}/network)
set_source_files_properties(network/built_in.cpp PROPERTIES
  COMPILE_DEFINITIONS TILEWAVE_WEIGHTS="${weights}"
  OBJECT_DEPENDS "${weights}/nuclei.safetensors;${weights}/fluorescence.safetensors")
# Without this, GCC does not turn choices between floats into vector code.
set_source_files_properties(diffusion/gradient_cpu.cpp features/gradients_cpu.cpp
  filters/taps_cpu.cpp
  geometry/sampler_cpu.cpp outlines/contrast_cpu.cpp point/arithmetic_cpu.cpp point/colour.cpp
  point/convert_cpu.cpp statistics/moments_cpu.cpp
  PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
set_source_files_properties(outlines/fit_cpu.cpp PROPERTIES COMPILE_OPTIONS
  "-funroll-loops;-fno-tree-slp-vectorize")
