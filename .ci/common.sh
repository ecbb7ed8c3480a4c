# Sourced by the checks of the other packages. Leaves the shell in the repository's root.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
mkdir -p "${CARGO_TARGET_DIR:=$root/target}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
cd "$root"

# Nothing here is debugged or built twice.
export CARGO_TARGET_DIR CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0

say() {
    printf '\n== %s (at %d s)\n' "$*" "$SECONDS"
}

fail() {
    echo "error: $*" >&2
    exit 1
}

# Installs conda-forge packages into a folder named $1 and puts them first on PATH: the way to get
# a toolchain where rustup is missing or cannot fetch one.
from_conda_forge() {
    local prefix=$CARGO_TARGET_DIR/tools/$1
    shift
    command -v micromamba > /dev/null || fail "install $*, or micromamba to fetch that"
    if [ ! -e "$prefix/installed" ]; then
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
        touch "$prefix/installed"
    fi
    PATH=$prefix/bin:$PATH
}

# One install serves both the web build and the check of the minimum version.
rust_from_conda_forge() {
    from_conda_forge rust "rust=$minimum_rust" "rust-std-wasm32-unknown-unknown=$minimum_rust"
}

minimum_rust=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
