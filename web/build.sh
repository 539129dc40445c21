#!/usr/bin/env bash
# Builds the three demos and their page into target/web.
set -euo pipefail
cd "$(dirname "$0")/.."
target=${CARGO_TARGET_DIR:-target}

# The page supplies macroquad's imports when it loads, so the linker must not ask for them.
built=$(RUSTFLAGS="-C target-feature=+simd128 -C link-arg=--allow-undefined -C strip=debuginfo" \
    cargo build --release --example grass --example horde --example battle --target wasm32-unknown-unknown \
    --message-format json-render-diagnostics)

# The loader must be the one that came with this version of miniquad. The build's report says where that is, whereas
# `cargo metadata` would first download the dependencies of the whole workspace.
miniquad=$(grep -o '"manifest_path":"[^"]*miniquad-[^"]*"' <<<"$built" | sort -u | cut -d '"' -f 4)

mkdir -p target/web
cp web/index.html web/*.js "$(dirname "$miniquad")/js/gl.js" \
    "$target/wasm32-unknown-unknown/release/examples/"{grass,horde,battle}.wasm target/web/
echo "Built target/web. To play: python3 -m http.server --directory target/web"
