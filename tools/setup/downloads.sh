# shellcheck shell=bash
# Fetches sources, and checks them. Sourced by tools/dev.

download_checked() {
  local url=$1 sum=$2 file=$3
  if [[ -x /usr/lib/apt/apt-helper ]] && ! in_conda; then
    # Unlike curl, it follows apt's proxy settings.
    /usr/lib/apt/apt-helper -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=1 \
      download-file "$url" "$file" &>/dev/null || true
  fi
  [[ -s $file ]] || curl --fail --silent --location --connect-timeout 20 --output "$file" "$url" || true
  sha256sum --check --status <<<"$sum  $file" 2>/dev/null && return
  rm -f "$file"
  return 1
}

debian_mirrors() {
  echo "${TILEWAVE_DEBIAN_MIRROR:-}"
  sed 's/#.*//' /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/apt/mirrors/* 2>/dev/null |
    grep -Eo 'https?://[^ ]*/debian/?( |$)' | sort -u || true
}

# Usage: download_source FILE DEBIAN_PATH SUM UPSTREAM_URL SUM. Debian's mirrors are the more reliable.
download_source() {
  local mirror
  for mirror in $(debian_mirrors); do
    download_checked "${mirror%/}/pool/main/$2" "$3" "$1" && return
  done
  download_checked "$4" "$5" "$1"
}
