# shellcheck shell=bash
# Functions that install what the other scripts need, if it is missing. Each says what it installs.

readonly tools=${XDG_CACHE_HOME:-$HOME/.cache}/coact/tools
export PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin:$tools/bin

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
    say "$*"
    exit 2
}

has() { command -v "$1" >/dev/null; }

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

need_browser() {
    # The practice sites are laid out in this font, or in Arial, which macOS has.
    if has apt-get && ! compgen -G '/usr/share/fonts/*/liberation*/LiberationSans-Regular.ttf' >/dev/null; then
        install_packages "nothing" fonts-liberation
    fi
    local name
    if has "${CHROMEDRIVER:-chromedriver}"; then
        for name in "${CHROMIUM:-chromium}" chromium-headless-shell chromium-browser google-chrome \
            "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
            if has "$name"; then return; fi
        done
    fi
    local packages=(chromium-headless-shell chromium chromium-driver)
    if grep -qs '^ID=ubuntu' /etc/os-release; then packages=(chromium-browser chromium-chromedriver); fi
    install_packages "brew install --cask google-chrome chromedriver" "${packages[@]}"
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

# need_python NAME PACKAGE...: puts the packages in the environment $tools/NAME.
need_python() {
    local environment=$tools/$1
    shift
    python3 -c 'import ensurepip' 2>/dev/null || install_packages "brew install python" python3-venv
    if [[ ! -d $environment ]]; then
        say "installing in $environment: $*"
        python3 -m venv "$environment"
    fi
    "$environment/bin/pip" install --quiet --disable-pip-version-check "$@"
}
