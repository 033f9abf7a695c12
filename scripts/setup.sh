#!/bin/sh
# Installs the Debian packages that a job needs and this machine lacks.
# Usage: scripts/setup.sh build|python|test|lint|bench
set -eu

build="g++ make cmake ninja-build libhwy-dev libcli11-dev libtomlplusplus-dev nlohmann-json3-dev
  libfmt-dev libfast-float-dev libhowardhinnant-date-dev libutf8proc-dev zlib1g-dev
  libprotozero-dev libeigen3-dev python3-pip libgtest-dev libgmock-dev"
case $1 in
  build) wanted=$build ;;
  python) wanted="$build python3-dev python3-venv" ;;
  test) wanted=chromium ;;
  bench) wanted=time ;;
  lint) wanted="$build clang-format-14 clang-tidy-19" ;;
esac

# Elsewhere, CMake fetches the libraries that it cannot find.
[ -e /etc/debian_version ] || exit 0

missing=
for package in $wanted; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) || true
  [ "$status" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing missing packages with ${sudo:+sudo }apt-get:$missing"
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
