# shellcheck shell=bash
# Builds StarPU once, into the cache. Sourced by tools/dev.

STARPU_VERSION=1.4.7
STARPU_DEBIAN_PATH="s/starpu/starpu_${STARPU_VERSION}+dfsg.orig.tar.gz"
STARPU_DEBIAN_SUM=3e310ee8742307fec981ca0d83f14a974507f47f5ba589041c9aaf6d0b93b250
STARPU_UPSTREAM_URL="https://files.inria.fr/starpu/starpu-$STARPU_VERSION/starpu-$STARPU_VERSION.tar.gz"
STARPU_UPSTREAM_SUM=1eb3df551089153fe6e0b172ad95118434b4a81ea9eaa5a2c38725d0db53b13e

download_starpu() {
  download_source "$1" "$STARPU_DEBIAN_PATH" "$STARPU_DEBIAN_SUM" "$STARPU_UPSTREAM_URL" "$STARPU_UPSTREAM_SUM"
}

unpack_starpu() {
  # Its libtool loses the directory of a "-L DIR", as conda's compiler writes it.
  tar -xzf starpu.tar.gz --strip-components=1 &&
    sed -i -E 's/test x(-[LR]) = "\$p"/test x\1 = x"$p"/' configure
}

cuda_root() {
  local steps top
  steps=$(nvcc --dryrun -c -x cu /dev/null 2>&1) || return 0
  # What is on the path may be a script that starts it. Debian's names no top, and lies in /usr.
  top=$(sed -n 's/^#\$ TOP=//p' <<<"$steps")
  realpath "${top:-$(dirname "$(command -v nvcc)")/..}"
}

STARPU_OPTIONS=(
  --enable-mpi --enable-maxopencldev=1 --enable-maxbuffers=16 --enable-blas-lib=none
  --disable-{gdb,build-doc,build-examples,build-tests,fortran,starpupy,starpufft,socl}
  --disable-{hip,mlr,openmp,icc,glpk}
)

compile_starpu() {
  local prefix=$1 cuda=$2
  local options=(
    --prefix="$prefix" --disable-static --with-fxt --enable-opencl --enable-maxcpus=128
    --enable-maxcudadev=8 "${STARPU_OPTIONS[@]}"
  )
  if [[ -n $cuda ]]; then
    # CUDA 13 dropped this field; the attribute gives the same value in every version.
    sed -i -E 's/props\[devid\]\.computeMode/({ int mode = 0; cudaDeviceGetAttribute(\&mode, cudaDevAttrComputeMode, devid); mode; })/' \
      src/drivers/cuda/driver_cuda.c
    # StarPU times the bus to every GPU, also to one that it is not to use, and aborts on a busy one.
    local busy='static int is_busy(int d) { void *p; int no = cudaSetDevice(d) || cudaMalloc(\&p, SIZE); '
    busy+='if (no) cudaGetLastError(); else cudaFree(p); return no; }\n'
    sed -i -E -e "/^static void measure_.*_on_numa_with_cuda\(/{N;s/.*/$busy& if (is_busy(dev)) { \
dev_timing_per_cpu->timing_htod = dev_timing_per_cpu->timing_dtoh = 1; return; }/}" \
      -e "/^static void measure_.*_dev_and_dev_cuda\(/{N;s/.*/& if (is_busy(src) || is_busy(dst)) { \
*timingr = *latencyr = 1; return; }/}" src/core/perfmodel/perfmodel_bus.c
    # Tilewave needs no cuBLAS, which is hundreds of megabytes to load and to ship.
    sed -i 's/^#ifdef STARPU_USE_CUDA/#if 0/' src/drivers/cuda/starpu_cublas{,_v2}.c
    sed -i 's/-lcudart -lcublas/-lcudart/' configure
    options+=(--with-cuda-dir="$cuda" CPPFLAGS=-DDISABLE_CUSPARSE_DEPRECATED
      ac_cv_lib_cusparse_cusparseCreate=no ac_cv_lib_cusolver_cusolverDnCreate=no)
  else
    options+=(--disable-cuda)
  fi
  ./configure "${options[@]}" && make -j"$(nproc)" && make install
}

compile_simulated_starpu() {
  ./configure --prefix="$1" "${STARPU_OPTIONS[@]}" --enable-simgrid --with-mpicc="$(command -v smpicc)" \
    --enable-static --disable-{shared,cuda,opencl,fxt} --enable-maxcpus=16 --enable-maxcudadev=4 &&
    make -j"$(nproc)" && make install &&
    cp -r tools/perfmodels/sampling "$1"
}

# Usage: build_starpu_once RECIPE VARIANT [ARGS...]. Sets STARPU_PREFIX; fails if there is no source.
build_starpu_once() {
  local recipe=$1 variant=$2 prefix work log=$CACHE/starpu-build.log
  # A change to the recipe gets a build of its own.
  prefix=$CACHE/starpu-$STARPU_VERSION${variant:+-$variant}
  prefix+=-$({ declare -f "$recipe" && echo "${STARPU_OPTIONS[@]}"; } | sha256sum | cut -c1-8)
  if [[ ! -e $prefix/complete ]]; then
    work=$(mktemp -d "$CACHE/starpu-source.XXXXXX")
    if ! download_starpu "$work/starpu.tar.gz"; then
      rm -rf "$work"
      return 1
    fi
    say "building StarPU $STARPU_VERSION${variant:+ with $variant}: a few minutes, once"
    (cd "$work" && unpack_starpu && "$recipe" "$prefix" "${@:3}") &>"$log" ||
      fail "StarPU did not build; see $log"
    rm -rf "$work"
    touch "$prefix/complete"
  fi
  STARPU_PREFIX=$prefix
}

install_own_starpu() {
  local cuda
  cuda=$(cuda_root)
  # conda-forge has no FxT, for StarPU's own traces. The MPI may be a site's.
  ! in_conda || STARPU_OPTIONS+=(--without-fxt --disable-opencl --with-mpicc="$(command -v mpicc)")
  build_starpu_once compile_starpu "${cuda:+cuda}" "$cuda"
}

no_starpu_source() {
  fail "the source of StarPU $STARPU_VERSION could not be downloaded. Try again, or install StarPU 1.4" \
    "with MPI where pkg-config finds it, and set TILEWAVE_STARPU=system"
}

# Sets STARPU_PREFIX, which stays empty for the system's StarPU.
install_starpu() {
  STARPU_PREFIX=
  if [[ ${TILEWAVE_STARPU:-} != system ]]; then
    install_own_starpu || no_starpu_source
  elif ! pkg-config --exists starpumpi-1.4; then
    fail "TILEWAVE_STARPU is system, but pkg-config finds no starpumpi-1.4; set PKG_CONFIG_PATH, or unset it"
  fi
}
