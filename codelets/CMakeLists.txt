tilewave_add_layer(codelets
  SOURCES
    components/components.cpp
    features/edges.cpp features/gradients_cpu.cpp features/haralick.cpp features/hull.cpp
    features/moments.cpp features/stained.cpp features/surroundings.cpp
    filters/gaussian.cpp filters/separable_cpu.cpp
    geometry/geometry.cpp geometry/resize_cpu.cpp geometry/thin_cpu.cpp
    morphology/morphology.cpp morphology/morphology_cpu.cpp morphology/passes.cpp
    objects/distance_cpu.cpp objects/features.cpp objects/features_cpu.cpp objects/objects.cpp
    objects/inside.cpp objects/parts.cpp objects/shape.cpp objects/watershed_cpu.cpp
    outlines/candidates.cpp outlines/carve.cpp outlines/contrast.cpp outlines/contrast_cpu.cpp
    outlines/fit_cpu.cpp outlines/outlines.cpp outlines/star.cpp
    point/arithmetic.cpp point/arithmetic_cpu.cpp point/colour.cpp point/colour_cpu.cpp
    point/masks.cpp point/masks_cpu.cpp
    stain/deconvolve.cpp stain/estimates.cpp stain/maps.cpp stain/normalise.cpp
    statistics/histogram_cpu.cpp statistics/statistics.cpp
    tissue/tissue.cpp
    wavefront/reconstruct.cpp wavefront/reconstruct_cpu.cpp wavefront/sweeps_cpu.cpp
  KERNELS
    filters/separable_cuda.cu
    geometry/resize_cuda.cu geometry/thin_cuda.cu
    morphology/morphology_cuda.cu
    objects/features_cuda.cu objects/paint_cuda.cu objects/watershed_cuda.cu
    outlines/contrast_cuda.cu outlines/fit_cuda.cu
    point/arithmetic_cuda.cu point/colour_cuda.cu point/masks_cuda.cu
    stain/maps_cuda.cu
    statistics/histogram_cuda.cu
    tissue/looks_cuda.cu
    wavefront/reconstruct_cuda.cu
  USES graph
  LIBRARIES PkgConfig::Highway)
# Without this, GCC does not turn choices between floats into vector code.
set_source_files_properties(features/gradients_cpu.cpp outlines/contrast_cpu.cpp
  PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
set_source_files_properties(outlines/fit_cpu.cpp PROPERTIES COMPILE_OPTIONS -funroll-loops)
# Each target is one more compilation of every kernel, and these two would seldom be chosen.
target_compile_definitions(tilewave_codelets PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
