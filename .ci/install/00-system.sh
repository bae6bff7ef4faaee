# shellcheck shell=bash

# apt_install PROGRAM PACKAGE: installs Debian's PACKAGE unless PROGRAM is there already.
apt_install() {
    command -v "$1" >/dev/null && return
    local -a as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update --quiet
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes "$2"
}

apt_install curl curl
apt_install git git
apt_install jq jq
apt_install node nodejs
apt_install npm npm
apt_install python3 python3
