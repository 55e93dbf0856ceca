# shellcheck shell=bash
# Installs the Debian packages that a job needs. Sourced by tools/dev.

BUILD_PACKAGES=(
  ca-certificates ccache cmake curl g++ make ninja-build pkg-config
  libboost-graph-dev libcli11-dev libcsv-dev libdeflate-dev libexif-dev libfmt-dev libfxt-dev
  libhwloc-dev libhwy-dev libicu-dev libjpeg62-turbo-dev libnifti2-dev libopenjp2-7-dev
  libblosc-dev libkainjow-mustache-dev libopencv-imgproc-dev libzstd-dev
  libopenmpi-dev libopenslide-dev libpng-dev libpugixml-dev libtiff-dev libxxhash-dev
  nlohmann-json3-dev ocl-icd-opencl-dev openmpi-bin rapidjson-dev zlib1g-dev
)
TEST_PACKAGES=(
  chromium chromium-driver dpkg-dev file iproute2 libboost-context-dev libgmock-dev libgtest-dev libopencv-dnn-dev locales
  graphviz pocl-opencl-icd python3-dev strace
)
SANITIZER_PACKAGES=(clang libclang-rt-dev llvm)
PYTHON_PACKAGES=(python3 python3-venv)
LINT_PACKAGES=(clang-format clang-tidy git shellcheck)

as_root() {
  if [[ $(id -u) == 0 ]]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "this step needs root, and there is no sudo. $WITHOUT_ROOT Or run as root: $*"
  fi
}

is_installed() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

install_packages() {
  ! in_conda || return 0
  if ! command -v apt-get >/dev/null; then
    pkg-config --exists libhwy 2>/dev/null ||
      fail "this machine has no apt, and lacks the libraries. $WITHOUT_ROOT Or install what Debian calls: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  as_root apt-get update -qq || say "could not refresh every package list; going on with those at hand"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "they could not be installed. $WITHOUT_ROOT"
}

# Sets PYTHON_BIN to a virtual environment that holds a requirements file.
install_python_packages() {
  local requirements=$1 environment
  environment=$CACHE/python-$(sha256sum "$requirements" | cut -c1-12)
  if [[ ! -e $environment/complete ]]; then
    install_packages "${PYTHON_PACKAGES[@]}"
    say "installing the Python packages of ${requirements#"$ROOT"/}"
    python3 -m venv --clear "$environment"
    "$environment/bin/pip" install --quiet --requirement "$requirements"
    touch "$environment/complete"
  fi
  PYTHON_BIN=$environment/bin
}
