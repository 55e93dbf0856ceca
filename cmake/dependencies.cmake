set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt REQUIRED)
# Else its core.h, which compiles faster than format.h in earlier versions, lacks `format`.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)

# Debian's CMake package for it names files that are not installed.
find_path(NIFTI_HEADERS nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)
add_library(tilewave_nifti INTERFACE IMPORTED)
target_include_directories(tilewave_nifti INTERFACE ${NIFTI_HEADERS})
target_link_libraries(tilewave_nifti INTERFACE ${NIFTI_LIBRARY})

find_package(ICU REQUIRED COMPONENTS uc)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(RAPIDJSON_HEADERS rapidjson/document.h REQUIRED)
include(cmake/openslide.cmake)
include(cmake/arrow.cmake)

find_package(PkgConfig REQUIRED)
pkg_search_module(StarPU IMPORTED_TARGET starpumpi-1.4)
if(NOT StarPU_FOUND)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/dev starpu
    OUTPUT_VARIABLE own_starpu OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND CMAKE_PREFIX_PATH ${own_starpu})
  pkg_search_module(StarPU REQUIRED IMPORTED_TARGET starpumpi-1.4)
endif()
pkg_check_modules(Hwloc REQUIRED IMPORTED_TARGET hwloc>=2)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)
# Each target is one more compilation of every kernel, and these two would seldom be chosen.
# Highway 1.0.3 also fails to compile where -march implies the second.
target_compile_definitions(PkgConfig::Highway
  INTERFACE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
pkg_check_modules(Deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(Blosc REQUIRED IMPORTED_TARGET blosc)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(Exif REQUIRED IMPORTED_TARGET libexif)
pkg_check_modules(OpenJPEG REQUIRED IMPORTED_TARGET libopenjp2)
pkg_check_modules(XXHash REQUIRED IMPORTED_TARGET libxxhash)

find_path(MUSTACHE_HEADERS mustache.hpp PATH_SUFFIXES kainjow REQUIRED)

# Only Debian's package of all OpenCV's modules has a file for CMake.
find_path(OPENCV_HEADERS opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_library(OPENCV_IMGPROC opencv_imgproc REQUIRED)
add_library(tilewave_opencv INTERFACE IMPORTED)
target_include_directories(tilewave_opencv INTERFACE ${OPENCV_HEADERS})
target_link_libraries(tilewave_opencv INTERFACE ${OPENCV_CORE} ${OPENCV_IMGPROC})
