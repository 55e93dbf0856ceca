# What a build needs, from conda-forge, for a machine without root: see docs/installing.md.
name: tilewave
channels: [conda-forge, nodefaults]
dependencies:
  - blosc
  - ccache
  - cli11
  - cmake
  - curl
  - fmt
  - gcc=13
  - gmock
  - gxx=13
  - icu
  - libboost-devel
  - libdeflate
  - libexif
  - libhwloc
  - libhwy
  - libjpeg-turbo
  - libopencv=4.*=headless*
  - libpng
  - libtiff
  - libxml2-devel  # For pkg-config, to which hwloc names it.
  - make
  - ninja
  - nlohmann_json
  - openjpeg
  - openmpi
  - openslide>=4
  - pkg-config
  - pugixml
  - python=3.11
  - rapidjson
  - xxhash
  - xz
  - zlib
  - zstd
