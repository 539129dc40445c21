"""Reads enough Rust to tell which file names what in which other. It relies on rustfmt's indentation."""

import re
from dataclasses import dataclass
from typing import Iterator

# A module's path from the crate's root, such as ("grid", "cells").
ModulePath = tuple[str, ...]

COMMENT_OR_LITERAL = re.compile(r"""//.*|/\*[\s\S]*?\*/|\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'""")
TEST_MODULE = re.compile(r"^#\[cfg\((?:all\()?test\b.*\nmod \w+ \{$[\s\S]*?^\}", re.M)
USE = re.compile(r"\b(pub(?:\([^)]*\))? )?use ([^;<]+);")
INLINE_PATH = re.compile(r"(?<![\w$])(?<!::)\w+(?:::\w+)+")


def expand(tree: str) -> Iterator[tuple[str, ModulePath]]:
    """The name that each leaf of a `use` binds, and its path: `a::{b, c as d}` gives b from a::b, and d from a::c."""
    prefixes: list[ModulePath] = [()]
    for words, alias, mark in re.findall(r"([\w:*$]*)(?: as (\w+))?\s*([{},]|$)", tree):
        path = prefixes[-1] + tuple(word for word in words.split("::") if word)
        if mark == "{":
            prefixes.append(path)
            continue
        if words:
            path = path[:-1] if path[-1] == "self" else path
            yield alias if alias not in ("", "_") else path[-1], path
        if mark == "}":
            prefixes.pop()


@dataclass
class Use:
    name: str
    path: ModulePath
    is_public: bool


class Module:
    """One file, without its comments, literals and unit tests."""

    def __init__(self, source: str):
        code = TEST_MODULE.sub("", COMMENT_OR_LITERAL.sub("", source))
        self.uses = [Use(name, path, bool(public)) for public, tree in USE.findall(code) for name, path in expand(tree)]
        self.body = re.sub(r"(pub\S* )?\bmod \w+;", "", USE.sub("", code))
        self.words = set(re.findall(r"(?<![\w.])\w+", self.body))
        # Helpers that are private to the file do not count against this.
        exports = re.search(r"^(pub\b|macro_rules!)", self.body, re.M)
        self.only_adds_impls = bool(re.search(r"^impl\b", self.body, re.M)) and not exports


class Crate:
    def __init__(self, sources: dict[str, str]):
        """`sources` has the text of each file, by its path under src/."""
        self.files = {tuple(file.removesuffix(".rs").removesuffix("/mod").split("/")): file for file in sources}
        self.modules = {path: Module(sources[file]) for path, file in self.files.items()}

    def home(self, start: ModulePath, path: ModulePath, followed: tuple = ()) -> ModulePath:
        """The module that defines what `path` means in `start`, through any re-exports.

        A path into another crate gives the module that imports it.
        """
        at = start
        for index, word in enumerate(path):
            if word == "crate":
                at = ()
            elif word == "super":
                at = at[:-1]
            elif at + (word,) in self.modules:
                at += (word,)
            elif word != "self":
                source = self.source_of(at, word)
                if source is None or (at, word) in followed:
                    break
                return self.home(at, source + path[index + 1 :], followed + ((at, word),))
        return at

    def source_of(self, at: ModulePath, name: str) -> ModulePath | None:
        """The path by which the module `at` imports `name`, if it does."""
        for use in self.modules[at].uses if at in self.modules else ():
            if use.name == name:
                return use.path
            if use.name == "*" and name in self.names_in(self.home_of_glob(at, use.path)):
                return use.path[:-1] + (name,)
        return None

    def home_of_glob(self, at: ModulePath, path: ModulePath) -> ModulePath | None:
        """The module whose names a glob imports. A glob of an enum or of another crate has none."""
        for word in path[:-1]:
            at = () if word == "crate" else at[:-1] if word == "super" else at if word == "self" else at + (word,)
        return at if at in self.modules else None

    def names_in(self, at: ModulePath | None) -> set[str]:
        if at is None:
            return set()
        module = self.modules[at]
        defined = re.findall(r"^(?:\w\S* )*(?:struct|enum|trait|type|fn|const|static) (?!fn )(\w+)", module.body, re.M)
        return {*defined, *(use.name for use in module.uses)} - {"*"}

    def imports(self, at: ModulePath) -> Iterator[tuple[ModulePath, str]]:
        """Each other module that the code in `at` relies on, with the name that it takes from there."""
        module = self.modules[at]
        paths = [tuple(path.split("::")) for path in INLINE_PATH.findall(module.body)]
        for use in module.uses:
            if use.name == "*" and (source := self.home_of_glob(at, use.path)):
                paths += [use.path[:-1] + (name,) for name in sorted(self.names_in(source) & module.words)]
            elif not use.is_public or use.name in module.words:
                # Merely passing a name on is not relying on it.
                paths.append(use.path)
        for path in paths:
            if (home := self.home(at, path)) not in (at, ()):
                yield home, next((word for word in path if word[0].isupper()), path[-1])
