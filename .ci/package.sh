#!/usr/bin/env bash
# Uses sward from outside: from its package archive, and from a git URL.
set -euo pipefail
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cargo package --allow-dirty --no-verify
tar -xzf target/package/sward-*.crate -C "$scratch"
export CARGO_TARGET_DIR=$root/target
cd "$scratch"
archive=$(echo "$scratch"/sward-*)

# A game depends on the git URL, and the examples are installed from the archive. Each is a build of sward, so neither is done both ways.
cargo new -q --vcs none game
{ echo 'fn main() {'; sed -n '/^```rust/,/^```$/{/^```/!p}' "$root/README.md"; echo '}'; } >game/src/main.rs
(cd game && cargo add -q sward --git "${git_url:-file://$root}" && cargo run -q)
cargo install -q --debug --root installed --example grass --example horde --path "$archive"
installed/bin/grass --headless --json | grep "$(sed -n 's/^grass //p' "$root/tests/fixtures/hashes.txt")"
installed/bin/horde --headless --json --enemies 100 --ticks 5 | grep '"live":100'

# Each common slip must get its own message, in an error that is short enough to read.
cd game
while IFS='|' read -r expected code; do
    echo "use sward::{prelude::*, *}; struct Odd; fn main() { $code }" >src/main.rs
    errors=$(cargo check -q 2>&1) && { echo "this compiles: $code"; exit 1; }
    grep -qF "$expected" <<<"$errors" && [ ${#errors} -lt 4000 ] || { echo "$errors"; echo "expected: $expected"; exit 1; }
done <<'SLIPS'
needs an enum of states after the struct|table! { struct A { x: f32 } }
takes the struct first|table! { enum S { B } struct A { x: f32 } }
put their data in columns|table! { struct A { x: f32 } enum S { B(f32) } }
cannot have generics|table! { struct A<T> { x: T } enum S { B } }
one struct with named fields|table! { struct A(f32); enum S { B } }
a column of `Odd` needs a default value|table! { struct A { x: Odd } enum S { B } }
has no bulk arithmetic|table! { struct A { x: bool } enum S { B } } Table::<A>::new().select(..).column(A::x);
cannot pick rows|table! { struct A {} enum S { B } } Table::<A>::new().select(Shape::point([0.0, 0.0]));
a system takes only `&T` and `&mut T`|fn fall(_: &mut Odd, _dt: f32) {} let _ = Schedule::new().with(fall);
needs serde's `Serialize` and `Deserialize`|World::with_resources((1, Odd)).to_bytes();
needs serde's `Serialize` and `Deserialize`|table! { struct A { x: Odd = Odd } enum S { B } } Table::<A>::new().to_bytes();
`sward::Many`|table! { struct A {} enum S { B } } struct G { maps: Vec<Field<A>> } save_members!(G { maps });
SLIPS
echo 'sward works from outside'
