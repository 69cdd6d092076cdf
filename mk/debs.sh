#!/bin/sh
# debs.sh missing PACKAGE[=PROGRAM]...   prints the Debian packages that are not installed
# debs.sh install PACKAGE...             installs them, as root or through sudo
# debs.sh unpack PACKAGE FOLDER         puts its files in the folder, and runs none of its scripts
set -eu

missing() {
    command -v dpkg-query >/dev/null || return 0
    # shellcheck disable=SC2016 # dpkg-query expands these
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
    for wanted; do
        case $wanted in
        *=*) command -v "${wanted#*=}" >/dev/null || echo "${wanted%=*}" ;;
        *) echo "$installed" | grep -Fqx "installed $wanted" || echo "$wanted" ;;
        esac
    done
}

apt_get() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install() {
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        echo "Installing them takes root or sudo." >&2
        return 1
    fi
    set -- install -y --no-install-recommends --no-remove "$@"
    # A new machine has no package lists, and an old one's name files that have left the mirror.
    if apt-get --simulate "$@" >/dev/null 2>&1 && apt_get "$@"; then
        return 0
    fi
    apt_get update || echo "Some package lists could not be updated." >&2
    apt_get "$@"
}

unpack() {
    mkdir -p "$2"
    cd "$2"
    apt-get -q download "$1" || { apt_get update && apt-get -q download "$1"; }
    dpkg-deb --extract "$1"_*.deb .
    rm "$1"_*.deb
}

case ${1-} in
missing | install | unpack) "$@" ;;
*) echo "usage: $0 missing|install PACKAGE... | unpack PACKAGE FOLDER" >&2 && exit 2 ;;
esac
