# The steps of .ci/run. Each is a function `step_NAME`, which can run by itself. A step whose build can be started
# ahead of it has a function `build_NAME` too.

root=$PWD

clippy() { cargo clippy "$@" -- -D warnings; }
on_display() { timeout 900 xvfb-run -a -s '-screen 0 2560x1440x24 -nolisten tcp -noreset' "$@"; }

# Runs a command, which must succeed and print a line that matches the pattern.
printing() {
    "${@:2}" 2>&1 | tee "$scratch/printed"
    grep -qE "$1" "$scratch/printed" || { echo "it should have printed: $1" >&2 && return 1; }
}

step_format() { cargo fmt --all --check; }

step_layout() { python3 .ci/layout.py; }

step_imports() {
    python3 .ci/own_tests.py
    python3 .ci/imports.py
}

step_lints() { clippy --all-targets; }

step_tests() { cargo test; }

step_features() {
    # The targets that the other features add to, and the display test, which `--all-targets` leaves out.
    clippy --all-features --lib --example grass --example level --test reload --test display
    clippy --all-targets --no-default-features
    for feature in macroquad sheet level serde rayon hot-reload profiling,bytemuck; do
        clippy --no-default-features --features "$feature"
    done
    printing 'tufts in 2 draw calls' cargo run --example custom_renderer --no-default-features
}

step_docs() { RUSTDOCFLAGS='-D warnings' cargo doc --no-deps --all-features; }

step_reload() { cargo test --test reload --profile dev --features hot-reload; }

step_package() { bash .ci/package.sh; }

step_display() {
    cargo test --test display --no-run
    on_display cargo test --test display
    on_display env force_gl_names_reuse=true cargo test --test display 2>&1 | grep -c 'from gl_use_material' | grep -x 1
    printing 'DPI scale of 2' \
        on_display bash -c 'echo "Xft.dpi: 192" | xrdb -nocpp -merge && cargo test --test display -- --pictures-only'
    cargo build --example grass --features hot-reload
    on_display python3 .ci/window.py HotReload
}

step_benches() {
    cargo test --no-run --bench bulk --bench draw
    cargo test --bench bulk -- --check
    on_display cargo test --bench draw -- --check
}

build_examples() { cargo build --release --examples; }
step_examples() {
    build_examples
    python3 .ci/headless.py
    python3 .ci/levels.py
}

build_window() { build_examples; }
step_window() {
    build_window
    on_display python3 .ci/window.py
}

build_platforms() {
    for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do
        with_oldest_rust cargo check --all-features --lib --examples --target "$target"
    done
}
step_platforms() { build_platforms; }

# The native demo opens the browser's saves.
build_browser() {
    build_examples
    # A test is always built to unwind. That means nothing to WebAssembly, but unless the games are too, they share no build with it.
    local -x CARGO_PROFILE_RELEASE_PANIC=unwind
    with_oldest_rust web/build.sh
    RUSTFLAGS=$(sed -n 's/.*RUSTFLAGS="\([^"]*\)".*/\1/p' web/build.sh) \
        with_oldest_rust cargo build --release --test display --target wasm32-unknown-unknown
    cp "$(ls -t target/oldest/wasm32-unknown-unknown/release/deps/display-*.wasm | head -1)" target/web/display.wasm
}
step_browser() {
    build_browser
    on_display env NODE_PATH="$tools/node_modules" node --test-reporter=spec .ci/browser.js
}

test_on_arm() {
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
        CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu' \
        with_oldest_rust cargo test --target aarch64-unknown-linux-gnu \
        --no-default-features --features level,serde,rayon --test scenes "$@"
}
build_arm() { test_on_arm --no-run; }
# sward either runs at the level that SWARD_SIMD names or panics, so a pass proves that NEON gave the hashes. The run
# that asks for AVX2 shows that the variable reaches the emulated program.
step_arm() {
    build_arm
    SWARD_SIMD=neon printing ' 4 passed' test_on_arm -- pinned_
    SWARD_SIMD=avx2 test_on_arm -- pinned_storm >"$scratch/refused" 2>&1 || true
    grep -m 1 -F 'this processor has only ["baseline", "neon"]' "$scratch/refused"
}

# The commands for the other packages run in their folders, as their READMEs say, and so heed any .cargo/config.toml.
# wgpu and Bevy build in a folder apart, since Cargo locks the one that it builds in. Clippy also lints the packages of
# the workspace that one depends on, so between them these steps lint sward_examples with each set of its features,
# and sward_wgpu with each version of wgpu alone.

# Installs from a git URL, for window.py to run elsewhere. The dependencies are those that the tests were built with.
install_as() {
    cargo install --force --locked --all-features --root "$root/target/installed/$1" --git "$git_url" "${@:2}"
}

step_ggrs() {
    (
        cd integrations/ggrs
        clippy --all-targets --all-features
        clippy --all-targets --no-default-features
        cargo test
        install_as ggrs --profile test sward_ggrs
    )
    on_display python3 .ci/window.py Ggrs
}

build_wgpu() (
    cd integrations/wgpu
    CARGO_TARGET_DIR=$root/target/renderers
    clippy --all-targets -p sward_wgpu -p sward_examples -p sward_reference --features sward_wgpu/wgpu-29
    clippy
    cargo test --all-features --no-run
    install_as wgpu --debug sward_wgpu --example meadow
)
step_wgpu() {
    build_wgpu
    local -x CARGO_TARGET_DIR=$root/target/renderers
    (cd integrations/wgpu && cargo test --all-features)
    on_display python3 .ci/window.py Wgpu
}

step_peers() {
    clippy --manifest-path benches/peers/Cargo.toml --all-targets
    cargo build --manifest-path benches/peers/Cargo.toml
    on_display cargo run --manifest-path benches/peers/Cargo.toml -- --check
}

build_bevy() (
    cd integrations/bevy
    CARGO_TARGET_DIR=$root/target/renderers
    clippy --all-targets --all-features
    # With none of the package's own features. Leaving out the targets or rayon would have all of Bevy checked again.
    clippy --all-targets --features sward_examples/rayon
    cargo test --all-features --no-run
    cargo test --all-features --no-run --bench sprites
    install_as bevy --debug bevy_sward --example meadow
)
step_bevy() {
    build_bevy
    local -x CARGO_TARGET_DIR=$root/target/renderers
    (cd integrations/bevy && cargo test --all-features && cargo test --all-features --bench sprites -- --check)
    on_display python3 .ci/window.py Bevy
}
