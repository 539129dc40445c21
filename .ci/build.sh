#!/usr/bin/env bash
# Lints and builds what is named: wgpu, bevy, ggrs, peers or platforms. Each has a target folder of its own. .ci/run starts it.
set -euo pipefail
root=$PWD

package() {
    cd "$root/integrations/$1"
    cargo fmt --check
    cargo clippy --all-targets --all-features -- -D warnings
    cargo test --all-features --no-run
    # From a git URL, for window.py to run elsewhere. The dependencies are those just built.
    cargo install --force --debug --locked --all-features --target-dir target --root target/installed --git "$git_url" "${@:2}"
}

for name in "$@"; do
    case $name in
    wgpu)
        package wgpu sward_wgpu --example meadow
        for feature in wgpu-29 wgpu-31; do
            cargo clippy --no-default-features --features "$feature" -- -D warnings
        done
        ;;
    bevy)
        package bevy bevy_sward --example meadow
        cargo test --all-features --no-run --bench sprites
        ;;
    ggrs)
        package ggrs sward_ggrs
        cargo clippy --no-default-features -- -D warnings
        ;;
    peers)
        cd "$root/benches/peers"
        cargo fmt --check
        cargo clippy --all-targets -- -D warnings
        cargo build
        ;;
    platforms)
        with_oldest_rust web/build.sh
        with_oldest_rust cargo check --all-features
        for target in x86_64-pc-windows-msvc aarch64-apple-darwin aarch64-unknown-linux-gnu; do
            with_oldest_rust cargo check --all-features --lib --examples --target "$target"
        done
        ;;
    *) echo "nothing is called $name" && exit 2 ;;
    esac
    cd "$root"
done
