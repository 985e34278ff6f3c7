#!/usr/bin/env bash
# setup.sh GROUP...: installs what is missing of the Debian packages that the groups need, and of
# their Python packages, which go into build/venv. Groups: build, demo, test, bench, lint, and
# c-test, which is test without Python's.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(libc6-dev binutils ninja-build pkg-config)
media=(libpng-dev libsndfile1-dev alsa-utils)
peers=(libcjson-dev libfftw3-dev libfftw3-mpi-dev libopenmpi-dev openmpi-bin python3-dev python3-venv)
arm=(lld-22 libgcc-12-dev-arm64-cross libc6-dev-arm64-cross qemu-user)
[ "$(uname -m)" = x86_64 ] || arm=()
checks=("${media[@]}" "${peers[@]}" "${arm[@]}" libcmocka-dev clang-22 git)
extras=()
for group in "$@"; do
    case $group in
    build) ;;
    demo) packages+=("${media[@]}") ;;
    c-test) packages+=("${checks[@]}") ;;
    test) packages+=("${checks[@]}") extras+=(test) ;;
    bench) packages+=("${peers[@]}") extras+=(bench) ;;
    lint) packages+=(clang-format-22 clang-tidy-22 python3-venv) extras+=(lint) ;;
    *) echo "setup.sh: no group is called $group" >&2 && exit 2 ;;
    esac
done

install_debian_packages() {
    local missing=() name
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so it is up to you to have the likes of: $*"
        return
    fi
    for name in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$name" 2>/dev/null) = *" installed"* ]] || missing+=("$name")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing Debian packages: ${missing[*]}"
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get -qq update &&
        "${as_root[@]}" apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null &&
        return
    echo "They could not be installed. Have this run as root, then try again:" >&2
    echo "    apt-get install ${missing[*]}" >&2
    exit 1
}

install_python_packages() {
    [ -x build/venv/bin/pip ] || "${PYTHON:-python3}" -m venv build/venv
    local wanted missing
    wanted=$(build/venv/bin/python - "$@" <<'PYTHON'
import sys, tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
extras = (project["optional-dependencies"][name] for name in sys.argv[1:])
print(*sorted(set(project["dependencies"]).union(*extras)), sep="\n")
PYTHON
    )
    touch build/venv/installed.txt
    missing=$(grep -vxFf build/venv/installed.txt <<<"$wanted") || return 0
    echo "Installing Python packages into build/venv: ${missing//$'\n'/, }"
    build/venv/bin/pip install -q --disable-pip-version-check --no-compile -r <(echo "$wanted")
    echo "$missing" >>build/venv/installed.txt
}

mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sort -u)
install_debian_packages "${packages[@]}"
[ ${#extras[@]} = 0 ] || install_python_packages "${extras[@]}"
