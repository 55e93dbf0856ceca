tilewave_add_layer(codelets
  SOURCES
    components/components.cpp
    diffusion/diffusion.cpp diffusion/eliminate_cpu.cpp diffusion/gradient_cpu.cpp
    features/brown.cpp features/edges.cpp features/gradients_cpu.cpp features/haralick.cpp
    features/hull.cpp features/moments.cpp features/stained.cpp features/surroundings.cpp
    filters/convolve.cpp filters/gaussian.cpp filters/median_cpu.cpp filters/separable_cpu.cpp
    filters/taps.cpp filters/taps_cpu.cpp
    functors/own.cpp functors/vectorised.cpp
    geometry/geometry.cpp geometry/picker_cpu.cpp geometry/resize_cpu.cpp geometry/sampler.cpp
    geometry/sampler_cpu.cpp geometry/thin_cpu.cpp geometry/transform.cpp
    lines/bank.cpp lines/lines.cpp lines/lines_cpu.cpp
    morphology/element_rules.cpp morphology/morphology.cpp morphology/morphology_cpu.cpp
    morphology/passes.cpp
    network/built_in.cpp network/convolve_cpu.cpp network/infer_cpu.cpp network/model.cpp
    network/network.cpp network/packing.cpp
    objects/distance_cpu.cpp objects/features.cpp objects/features_cpu.cpp objects/objects.cpp
    objects/inside.cpp objects/more_columns.cpp objects/parts.cpp objects/shape.cpp
    objects/watershed_cpu.cpp
    outlines/candidates.cpp outlines/carve.cpp outlines/contrast.cpp outlines/contrast_cpu.cpp
    outlines/fit_cpu.cpp outlines/outlines.cpp outlines/star.cpp
    point/arithmetic.cpp point/arithmetic_cpu.cpp point/colour.cpp point/colour_cpu.cpp
    point/convert.cpp point/convert_cpu.cpp point/masks.cpp point/masks_cpu.cpp
    regions/likeness.cpp regions/regions.cpp regions/sweep_cpu.cpp
    stain/deconvolve.cpp stain/estimates.cpp stain/maps.cpp stain/normalise.cpp
    statistics/histogram_cpu.cpp statistics/histograms.cpp statistics/moments.cpp
    statistics/moments_cpu.cpp
    tissue/glass.cpp tissue/tissue.cpp
    volumes/volumes.cpp volumes/volumes_cpu.cpp
    votes/seeds.cpp votes/tally.cpp votes/tidy.cpp votes/votes.cpp
    wavefront/extrema.cpp wavefront/inherit_cpu.cpp wavefront/reconstruct.cpp
    wavefront/reconstruct_cpu.cpp wavefront/spans_cpu.cpp wavefront/sweeps_cpu.cpp
    wavefront/watershed.cpp
  KERNELS
    diffusion/eliminate_cuda.cu diffusion/gradient_cuda.cu
    filters/separable_cuda.cu filters/taps_cuda.cu
    geometry/resize_cuda.cu geometry/sampler_cuda.cu geometry/thin_cuda.cu
    lines/lines_cuda.cu
    morphology/morphology_cuda.cu
    network/infer_cuda.cu
    objects/features_cuda.cu objects/paint_cuda.cu objects/watershed_cuda.cu
    outlines/contrast_cuda.cu outlines/fit_cuda.cu
    point/arithmetic_cuda.cu point/colour_cuda.cu point/convert_cuda.cu point/masks_cuda.cu
    point/spaces_cuda.cu
    regions/sweep_cuda.cu
    stain/maps_cuda.cu
    statistics/histogram_cuda.cu statistics/moments_cuda.cu
    tissue/looks_cuda.cu
    volumes/volumes_cuda.cu
    wavefront/reconstruct_cuda.cu wavefront/functors_cuda.cu
  USES graph
  LIBRARIES Boost::headers PkgConfig::Highway nlohmann_json::nlohmann_json)
set(weights ${CMAKE_CURRENT_SOURCE_DIR}/network/nuclei.safetensors)
set_source_files_properties(network/built_in.cpp PROPERTIES
  COMPILE_DEFINITIONS TILEWAVE_NUCLEI_MODEL="${weights}" OBJECT_DEPENDS ${weights})
# Without this, GCC does not turn choices between floats into vector code.
set_source_files_properties(diffusion/gradient_cpu.cpp features/gradients_cpu.cpp
  filters/taps_cpu.cpp
  geometry/sampler_cpu.cpp outlines/contrast_cpu.cpp point/arithmetic_cpu.cpp point/colour.cpp
  point/convert_cpu.cpp statistics/moments_cpu.cpp
  PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
set_source_files_properties(outlines/fit_cpu.cpp PROPERTIES COMPILE_OPTIONS
  "-funroll-loops;-fno-tree-slp-vectorize")
