# Installs what .ci/run needs, and defines `with_oldest_rust`.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/sward-ci
oldest_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml).0
targets=(wasm32-unknown-unknown x86_64-pc-windows-msvc aarch64-apple-darwin aarch64-unknown-linux-gnu)
mkdir -p "$tools"

packages=(xvfb xauth xdotool x11-xserver-utils libgl1 libgl1-mesa-dri libx11-6 libxi6
    libxkbcommon0 libxkbcommon-x11-0 libxcursor1 libvulkan1 mesa-vulkan-drivers libasound2 chromium firefox-esr tiled
    qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
command -v npm >/dev/null || packages+=(npm)
command -v python3 >/dev/null || packages+=(python3)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

[ -d "$tools/node_modules/playwright-core" ] || npm install --silent --prefix "$tools" playwright-core@1

if command -v micromamba >/dev/null; then
    toolchain=$tools/rust-$oldest_rust
    libraries=("${targets[@]/#/rust-std-}")
    [ -x "$toolchain/bin/cargo" ] ||
        micromamba create -y -q -p "$toolchain" -c conda-forge "rust=$oldest_rust" "${libraries[@]/%/=$oldest_rust}"
else
    rustup toolchain install "$oldest_rust" --profile minimal "${targets[@]/#/--target=}"
    toolchain=$(rustc "+$oldest_rust" --print sysroot)
fi

with_oldest_rust() { PATH="$toolchain/bin:$PATH" CARGO_TARGET_DIR=target/oldest "$@"; }
# Vulkan's loader complains without one.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$tools}
