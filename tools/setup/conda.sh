# shellcheck shell=bash
# For a build without root, in the environment of environment.yml. Sourced by tools/dev.

WITHOUT_ROOT="Without root, run 'conda env create -f environment.yml && conda activate tilewave' first."

# Another environment, such as conda's own base, may be active on a machine that has the packages.
in_conda() {
  [[ -n ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/g++ && -d $CONDA_PREFIX/include/hwy ]]
}

# Usage: unpack NAME DEBIAN_PATH SUM UPSTREAM_URL SUM
unpack() {
  download_source "$1.tar" "${@:2}" ||
    fail "$1 could not be downloaded. Try again, or set TILEWAVE_DEBIAN_MIRROR to a mirror that you can reach"
  mkdir "$1"
  tar -xf "$1.tar" -C "$1" --strip-components=1
}

compile_small_libraries() {
  local prefix=$1 nifti_sum=868b611b5f8a3a73809436c9072db50db4975615905f0bd5fb7b1432e6d24b37
  unpack libcsv libc/libcsv/libcsv_3.0.3+dfsg.orig.tar.gz \
    06fddfaca720a4be7603bad63eb1833bca5b6c5a69b42b1c518a02cda2a73aef \
    https://downloads.sourceforge.net/project/libcsv/libcsv/libcsv-3.0.3/libcsv-3.0.3.tar.gz \
    d9c0431cb803ceb9896ce74f683e6e5a0954e96ae1d9e4028d6e0f967bebd7e4
  unpack nifticlib n/nifticlib/nifticlib_3.0.1.orig.tar.gz "$nifti_sum" \
    https://github.com/NIFTI-Imaging/nifti_clib/archive/v3.0.1.tar.gz "$nifti_sum"
  unpack mustache libk/libkainjow-mustache/libkainjow-mustache_4.1+ds.orig.tar.xz \
    da0ed0c7d9842cf9f68f9f7e3f58e456efc5a7d6c05cb8786f98ed3979e56685 \
    https://github.com/kainjow/Mustache/archive/v4.1.tar.gz \
    acd66359feb4318b421f9574cfc5a511133a77d916d0b13c7caa3783c0bfe167
  mkdir -p "$prefix"/{include,lib}
  cp libcsv/csv.h nifticlib/nifti2/*.h nifticlib/znzlib/znzlib.h mustache/mustache.hpp "$prefix/include"
  local compile=(gcc -O2 -w -shared -fPIC -I"$prefix/include")
  "${compile[@]}" libcsv/libcsv.c -Wl,-soname,libcsv.so -o "$prefix/lib/libcsv.so"
  "${compile[@]}" nifticlib/{nifti2/nifti2_io,znzlib/znzlib}.c -lm -Wl,-soname,libnifti2.so \
    -o "$prefix/lib/libnifti2.so"
}

# Prints the prefixes of all libraries, for CMake; or nothing outside the environment. conda-forge
# lacks three small ones, which are built once.
print_conda_prefixes() {
  in_conda || return 0
  local prefix=$CACHE/libraries work
  if [[ ! -e $prefix/complete ]]; then
    work=$(mktemp -d "$CACHE/libraries-source.XXXXXX")
    (cd "$work" || exit; compile_small_libraries "$prefix") >&2
    rm -rf "$work"
    touch "$prefix/complete"
  fi
  echo "$CONDA_PREFIX;$prefix"
}
