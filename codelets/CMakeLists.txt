tilewave_add_layer(codelets
  SOURCES
    components/components.cpp
    geometry/geometry.cpp geometry/resize_cpu.cpp
    morphology/morphology.cpp morphology/morphology_cpu.cpp morphology/passes.cpp
    objects/distance_cpu.cpp objects/features.cpp objects/features_cpu.cpp objects/objects.cpp
    objects/parts.cpp objects/shape.cpp objects/watershed_cpu.cpp
    point/arithmetic.cpp point/arithmetic_cpu.cpp point/colour.cpp point/colour_cpu.cpp
    point/masks.cpp point/masks_cpu.cpp
    statistics/histogram_cpu.cpp statistics/statistics.cpp
    tissue/tissue.cpp
    wavefront/reconstruct.cpp wavefront/reconstruct_cpu.cpp wavefront/sweeps_cpu.cpp
  KERNELS
    geometry/resize_cuda.cu
    morphology/morphology_cuda.cu
    objects/features_cuda.cu objects/paint_cuda.cu objects/watershed_cuda.cu
    point/arithmetic_cuda.cu point/colour_cuda.cu point/masks_cuda.cu
    statistics/histogram_cuda.cu
    wavefront/reconstruct_cuda.cu
  USES graph
  LIBRARIES PkgConfig::Highway)
# Each target is one more compilation of every kernel, and these two would seldom be chosen.
target_compile_definitions(tilewave_codelets PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
