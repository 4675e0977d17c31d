# For the other scripts to source.

# Installs those of these Debian packages that are not there yet.
install_missing() {
    local -a missing=() as_root=()
    local package
    for package in "$@"; do
        if [[ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

readonly WASM=wasm32-unknown-unknown

# Puts a Rust that can build for $WASM on the path: this one if it has that target, and else conda-forge's.
use_wasm_rust() {
    local prefix="$PWD/target/wasm-rust"
    [[ ! -d "$(rustc --print target-libdir --target "$WASM")" ]] || return 0
    if [[ ! -d "$prefix/lib/rustlib/$WASM" ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "error: run \`rustup target add $WASM\`, or install micromamba" >&2
            exit 1
        fi
        rm -rf "$prefix"
        micromamba create -y -q -p "$prefix" -c conda-forge rust=1.96 "rust-std-$WASM=1.96"
    fi
    PATH="$prefix/bin:$PATH"
}
