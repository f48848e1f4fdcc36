#!/usr/bin/env bash
# Functions that install what the other scripts need, if it is missing. Each says what it installs.
# Run by itself, it installs what coact needs: a browser, its driver and Rust. With --webarena, also Docker and coact.

readonly tools=${XDG_CACHE_HOME:-$HOME/.cache}/coact/tools
export PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin:$tools/bin

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
    say "$*"
    exit 2
}

has() { command -v "$1" >/dev/null; }

last_line() { awk 'NF { line = $0 } END { print line }' "$1"; }

# For a trap on EXIT. The jobs include the one in the foreground, if a signal reached this script alone.
end_jobs() {
    local job
    for job in $(jobs -p); do
        if kill "$job"; then wait "$job" || true; fi
    done 2>/dev/null
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages MACOS_COMMAND DEBIAN_PACKAGE...
install_packages() {
    local on_macos=$1
    shift
    has apt-get || die "missing: $*. Install them and run this again. On macOS: $on_macos"
    say "installing with apt-get: $* (on macOS: $on_macos)"
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Prints the first of these programs that is no snap. A snap runs with no program or folder from outside it.
first_usable() {
    local name path
    for name; do
        path=$(command -v "$name") || continue
        if [[ $(readlink -f "$path") == */snap ]]; then continue; fi
        if [[ $(head -c 2 "$path") == '#!' ]] && grep -q /snap/bin/chromium "$path"; then continue; fi
        echo "$path"
        return
    done
    return 1
}

find_browser() {
    first_usable "${CHROMIUM:-chromium}" chromium-headless-shell chromium-browser google-chrome \
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
}

major_version() { "$1" --version 2>/dev/null | sed -n 's/^[^0-9]*\([0-9]*\)\..*/\1/p'; }

download() { curl --proto '=https' --fail --silent --show-error --location "$@"; }

install_browser() {
    if ! grep -qsE '^ID(_LIKE)?=.*ubuntu' /etc/os-release; then
        install_packages "brew install --cask google-chrome" chromium-headless-shell chromium chromium-driver
        return
    fi
    [[ $(uname -m) == x86_64 ]] || die "Ubuntu's Chromium is a snap, which coact cannot use. Build the Dockerfile instead."
    has curl || install_packages "nothing" curl ca-certificates
    say "downloading Google Chrome (about 120 MB), as Ubuntu's Chromium is a snap"
    mkdir -p "$tools"
    download --output "$tools/chrome.deb" https://dl.google.com/linux/direct/google-chrome-stable_current_amd64.deb
    install_packages "nothing" "$tools/chrome.deb"
    rm "$tools/chrome.deb"
}

# install_driver MAJOR_VERSION: from Chrome for Testing, as neither Ubuntu nor Homebrew has a usable one.
install_driver() {
    local platform version
    case $(uname -sm) in
    "Linux x86_64") platform=linux64 ;;
    "Darwin arm64") platform=mac-arm64 ;;
    "Darwin x86_64") platform=mac-x64 ;;
    *) die "chromedriver $1 is missing. Install it, and put it on the PATH or in CHROMEDRIVER." ;;
    esac
    if ! has curl || ! has unzip; then install_packages "nothing" curl ca-certificates unzip; fi
    version=$(download "https://googlechromelabs.github.io/chrome-for-testing/LATEST_RELEASE_$1")
    say "installing chromedriver $version in $tools (about 10 MB)"
    mkdir -p "$tools/bin"
    download --output "$tools/driver.zip" \
        "https://storage.googleapis.com/chrome-for-testing-public/$version/$platform/chromedriver-$platform.zip"
    unzip -qoj "$tools/driver.zip" "chromedriver-$platform/chromedriver" -d "$tools/bin"
    rm "$tools/driver.zip"
}

need_browser() {
    # The practice sites are laid out in this font, or in Arial, which macOS has.
    if has apt-get && ! compgen -G '/usr/share/fonts/*/liberation*/LiberationSans-Regular.ttf' >/dev/null; then
        install_packages "nothing" fonts-liberation
    fi
    find_browser >/dev/null || install_browser
    local browser driver ours=$tools/bin/chromedriver
    browser=$(find_browser) || die "no browser was found. Set CHROMIUM to its path."
    driver=$(first_usable "${CHROMEDRIVER:-chromedriver}" "$ours") || true
    if [[ -z $driver && $browser == */chromium* ]] && has apt-get; then
        install_packages "nothing" chromium-driver
    # Chrome updates itself, and leaves our driver behind.
    elif [[ -z $driver || ($driver == "$ours" && $(major_version "$ours") != "$(major_version "$browser")") ]]; then
        install_driver "$(major_version "$browser")"
    fi
}

need_rust() {
    if ! has cc || ! has curl; then
        install_packages "xcode-select --install" build-essential curl ca-certificates
    fi
    local wanted found
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    found=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) || true
    if [[ $(printf '%s\n' "$wanted" "${found:-0}" | sort -V | head -n 1) == "$wanted" ]]; then return; fi
    say "installing Rust $wanted with rustup (about 200 MB)"
    if ! has rustup; then
        curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --default-toolchain none >&2
    fi
    rustup toolchain install "$wanted" --profile minimal --component clippy,rustfmt >&2
    PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    export RUSTUP_TOOLCHAIN=$wanted
}

need_micromamba() {
    if has micromamba; then return; fi
    has bzip2 || install_packages "brew install micromamba" bzip2
    local platform
    case $(uname -sm) in
    "Linux x86_64") platform=linux-64 ;;
    "Linux aarch64") platform=linux-aarch64 ;;
    *) die "micromamba is missing. On macOS: brew install micromamba" ;;
    esac
    say "installing micromamba in $tools (about 7 MB)"
    mkdir -p "$tools"
    curl --fail --silent --show-error --location "https://micro.mamba.pm/api/micromamba/$platform/latest" |
        tar -xj -C "$tools" bin/micromamba
}

need_engine() {
    if [[ -n ${DOCKER_HOST-} ]] || has podman; then return; fi
    has dockerd || install_packages "brew install --cask docker" docker.io iptables
    if ((EUID != 0)) && [[ ! -w /var/run/docker.sock ]]; then
        say "adding $(id -un) to the group docker, whose members can do all that root can; log in again before you use it"
        as_root usermod --append --groups docker "$(id -un)"
    fi
}

need_venv() { python3 -c 'import ensurepip' 2>/dev/null || install_packages "brew install python" python3-venv; }

# need_python NAME PACKAGE...: puts the packages in the environment $tools/NAME.
need_python() {
    local environment=$tools/$1
    shift
    need_venv
    if [[ ! -d $environment ]]; then
        say "installing in $environment: $*"
        python3 -m venv "$environment"
    fi
    "$environment/bin/pip" install --quiet --disable-pip-version-check "$@"
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
    set -euo pipefail
    cd "$(dirname "$0")/.."
    need_browser
    need_rust
    if [[ ${1-} == --webarena ]]; then
        need_engine
        cargo build --release --locked
        say "installing /usr/local/bin/coact"
        as_root install "${CARGO_TARGET_DIR:-target}/release/coact" /usr/local/bin/
    fi
fi
