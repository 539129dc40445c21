"""Tests of the checks themselves, so that none of them can pass by seeing nothing."""

import subprocess
import unittest

from imports import ROOT, circles, read_floors, upward_imports


def tangles(**sources: str) -> list[str]:
    """The first line of each report on a room `r`. A double underscore in a name stands for a slash."""
    files = {"r/mod.rs": ""} | {f"r/{name.replace('__', '/')}.rs": source for name, source in sources.items()}
    return [report.splitlines()[0].replace(" a circle of imports among", "") for report in circles(files)]


class Floors(unittest.TestCase):
    floors = read_floors("| 2 | `grid/`, `table/` | cells |\n| -1 | `geom/`, `work.rs` | tests |")

    def test_only_imports_that_point_down_pass(self):
        source = "use crate::{geom::{A, B}, table::C, grid::D};\nfn f() { crate::work::count() } // crate::field"
        self.assertEqual(upward_imports("grid/a.rs", source, self.floors), ["src/grid/a.rs: grid imports table"])
        self.assertEqual(upward_imports("work.rs", "use crate::Grid;", self.floors), ["src/work.rs: work imports Grid"])

    def test_a_room_must_be_in_the_table(self):
        self.assertEqual(upward_imports("new/mod.rs", "", self.floors), ["src/new/mod.rs: new is not in the table of rooms"])


class Circles(unittest.TestCase):
    def test_every_way_to_name_a_sibling_closes_a_circle(self):
        for back in (
            "use super::a::A;",
            "use super::A;",
            "use super::Renamed;",
            "use super::a;",
            "use super::{a::{self}, c::C};",
            "use super::a::A as _;",
            "use crate::{\n    geom::{X, Y},\n    r::{c::C, A},\n};",
            "use super::*;\nfn f(_: A) {}",
            "use super::a::*;\nfn f(_: A) {}",
            "use super::a::A::*;",
            "fn f() { super::a::g() }",
            "fn f(_: crate::r::A) {}",
            "fn f() { g('\"', \"//\"); super::A::new() }",
        ):
            with self.subTest(back):
                room = dict(mod="pub use a::{A, A as Renamed};", a="use super::b::B;\npub enum A {}", c="pub struct C;")
                self.assertEqual(tangles(**room, b=f"{back}\npub struct B;"), ["src/r: a, b"])

    def test_what_is_no_import_closes_none(self):
        for back in (
            "/// [`super::a::A`]",
            'const S: &str = "super::a::A";',
            'const S: &str = r#"" super::a::A "#;',
            "use super::*;",
            "use other::a::A;",
            "#[cfg(test)]\nmod tests {\n    use crate::r::a::A;\n}",
        ):
            with self.subTest(back):
                self.assertEqual(tangles(mod="pub use a::A;", a="use super::b::B;\npub struct A;", b=f"{back}\npub struct B;"), [])

    def test_a_long_circle_names_only_its_members(self):
        chain = {name: f"use super::{to}::X;" for name, to in ("ab", "bc", "ca", "da")}
        self.assertEqual(tangles(**chain), ["src/r: a, b, c"])

    def test_a_parent_that_only_passes_a_name_on_does_not_import_it(self):
        child = "use super::Parent;\npub struct A(Parent);"
        self.assertEqual(tangles(mod="mod a;\npub use a::A;\npub struct Parent;", a=child), [])
        self.assertEqual(tangles(mod="mod a;\npub use a::A;\npub struct Parent(A);", a=child), ["src/r: a, mod.rs"])
        self.assertEqual(tangles(mod="mod a;\npub struct Parent(a::A);", a=child), ["src/r: a, mod.rs"])

    def test_a_subfolder_counts_as_one_and_is_checked_inside_too(self):
        self.assertEqual(tangles(a="use super::s::x::X;", s__mod="", s__x="", s__y="use crate::r::a::A;"), ["src/r: a, s"])
        self.assertEqual(tangles(s__mod="", s__x="use super::y::Y;", s__y="use super::x::X;"), ["src/r/s: x, y"])

    def test_a_file_that_only_adds_impl_blocks_is_in_no_circle(self):
        room = dict(mod="use s::S;\npub struct Parent(S);", s__mod="pub struct S;")
        verbs = "use crate::r::Parent;\nfn helper() {}\nimpl Parent {\n    pub fn verb() {}\n}\n"
        self.assertEqual(tangles(**room, s__verbs=verbs), [])
        self.assertEqual(tangles(**room, s__verbs=verbs + "pub struct More;"), ["src/r: mod.rs, s"])


class Steps(unittest.TestCase):
    def test_an_unknown_step_is_refused_before_any_runs(self):
        done = subprocess.run([ROOT / ".ci/run", "format", "nonsense"], capture_output=True, text=True, timeout=30)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertRegex(done.stderr, r"(?s)no step is called nonsense.*\bquick\b.*\bformat\b.*\barm\b")


unittest.main()
