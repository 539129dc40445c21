"""`level --png` against Tiled's own rasteriser, on maps that use every feature, as written here and as Tiled saves them again."""

import base64
import gzip
import itertools
import os
import random
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

from programs import ROOT, run, totals

FLIPS = [flips << 29 for flips in range(8)]


def write_png(path: Path, width: int, height: int, alphas: tuple[int, ...] = (255, 255, 0)) -> None:
    """Noise, in which any slip of a pixel shows. One pixel in eight is magenta, for a colour key."""
    dice = random.Random(path.name)

    def pixel() -> bytes:
        return b"\xff\0\xff\xff" if dice.random() < 0.125 else dice.randbytes(3) + bytes([dice.choice(alphas)])

    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    lines = b"".join(b"\0" + b"".join(pixel() for _ in range(width)) for _ in range(height))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(lines)) + chunk(b"IEND", b""))


def read_png(path: Path) -> tuple[tuple[int, int], list[tuple[int, ...]]]:
    """The size and the pixels of an 8-bit RGBA file. Their colours are times their alpha, as Tiled works on them."""
    data, at, packed = path.read_bytes(), 8, b""
    width, height, depth, kind = struct.unpack(">IIBB", data[16:26])
    assert (depth, kind) == (8, 6), path
    while at < len(data):
        length = int.from_bytes(data[at : at + 4], "big")
        packed += data[at + 8 : at + 8 + length] if data[at + 4 : at + 8] == b"IDAT" else b""
        at += length + 12
    raw, stride, pixels = zlib.decompress(packed), 4 * width + 1, []
    above = bytearray(stride + 3)
    for start in range(0, len(raw), stride):
        method, line = raw[start], bytearray(4) + raw[start + 1 : start + stride]
        for x in range(4, len(line) if method else 0):
            left, up, corner = line[x - 4], above[x], above[x - 4]
            paeth = min(left, up, corner, key=lambda near: abs(left + up - corner - near)) if method == 4 else 0
            line[x] = (line[x] + (left, up, (left + up) // 2, paeth)[method - 1]) % 256
        pixels += [(r * a // 255, g * a // 255, b * a // 255, a) for r, g, b, a in struct.iter_unpack("4B", line[4:])]
        above = line
    return (width, height), pixels


def tiled(*command: object) -> None:
    with tempfile.TemporaryDirectory() as home:
        quiet = {"QT_QPA_PLATFORM": "offscreen", "HOME": home, "XDG_RUNTIME_DIR": home}
        done = subprocess.run(list(map(str, command)), env=os.environ | quiet, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr


def tileset(image: str, size: tuple[int, int] = (8, 8), first: int = 1, attributes: str = "", inside: str = "", key: str = "") -> str:
    return (
        f'<tileset firstgid="{first}" name="{image}{first}" tilewidth="{size[0]}" tileheight="{size[1]}" {attributes}>'
        f'<image source="art/{image}.png" {key}/>{inside}</tileset>'
    )


def encoded(numbers: list[int], encoding: str) -> tuple[str, str]:
    """The attributes and the content of a `data` element."""
    if encoding == "xml":
        return "", "".join(f'<tile gid="{number}"/>' if number else "<tile/>" for number in numbers)
    if encoding == "csv":
        return 'encoding="csv"', ",\n".join(map(str, numbers))
    raw = struct.pack(f"<{len(numbers)}I", *numbers)
    # One block of zstd that is stored as it is. Tiled really compresses it when it saves the map again.
    zstd = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(raw)) + struct.pack("<I", len(raw) << 3 | 1)[:3] + raw
    packed = {"base64": raw, "zlib": zlib.compress(raw), "gzip": gzip.compress(raw), "zstd": zstd}[encoding]
    return 'encoding="base64"' + (f' compression="{encoding}"' if encoding != "base64" else ""), base64.b64encode(packed).decode()


class Maps(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.dice = random.Random(self.id())
        # The share of pixels that may differ.
        self.flips, self.share = FLIPS, 0.0
        (self.folder / "art").mkdir()
        for name, width, height in [("sheet", 32, 24), ("padded", 47, 36), ("tall", 24, 40), ("tree", 11, 19), ("rock", 5, 4)]:
            write_png(self.folder / f"art/{name}.png", width, height)
        write_png(self.folder / "art/glass.png", 32, 24, (255, 200, 128, 60, 0))

    def numbers(self, count: int, tiles: list[int]) -> list[int]:
        return [self.dice.choice(tiles) | self.dice.choice(self.flips) if self.dice.random() < 0.7 else 0 for _ in range(count)]

    def layer(self, tiles=range(1, 13), attributes: str = "", encoding: str = "csv", chunks: list[tuple[int, int]] = []) -> str:
        how, content = encoded(self.numbers(70, tiles), encoding)
        pieces = [f'<chunk x="{x}" y="{y}" width="16" height="16">{encoded(self.numbers(256, tiles), encoding)[1]}</chunk>' for x, y in chunks]
        return f'<layer name="tiles" width="10" height="7" {attributes}><data {how}>{"".join(pieces) or content}</data></layer>'

    def check(self, *parts: str, attributes: str = "", cell: tuple[int, int] = (8, 8), tolerance: int = 0, kind: str = "orthogonal", rows: int = 7) -> None:
        """`tolerance` is for where there is blending, which Tiled rounds in its own way."""
        file = self.folder / "map.tmx"
        file.write_text(
            f'<?xml version="1.0" encoding="UTF-8"?>\n<map version="1.8" orientation="{kind}" width="10" height="{rows}" '
            f'tilewidth="{cell[0]}" tileheight="{cell[1]}" {attributes}>\n' + "\n".join(parts) + "</map>"
        )
        self.compare(file, tolerance)
        picture = (self.folder / "own.png").read_bytes()
        described = []
        for form, name in [("tmx", "again.tmx"), ("json", "again.tmj")]:
            tiled("tiled", "--export-map", form, file, self.folder / name)
            described.append(totals("level", self.folder / name, "--png", self.folder / "own.png"))
            self.assertTrue((self.folder / "own.png").read_bytes() == picture, name)
        self.assertEqual(*described)

    def compare(self, file: Path, tolerance: int) -> None:
        tiled("tmxrasterizer", "--no-smoothing", file, self.folder / "theirs.png")
        done = run("level", file, "--png", self.folder / "own.png")
        self.assertEqual(done.returncode, 0, done.stderr)
        (size, theirs), (own_size, own) = read_png(self.folder / "theirs.png"), read_png(self.folder / "own.png")
        self.assertEqual(own_size, size)
        self.assertGreater(len(set(theirs)), 20)
        pairs = enumerate(zip(own, theirs))
        wrong = [(divmod(at, size[0]), a, b) for at, (a, b) in pairs if a != b and max(abs(x - y) for x, y in zip(a, b)) > tolerance]
        self.assertLessEqual(len(wrong), self.share * len(own), f"of {len(own)} pixels, these are the first that differ: {wrong[:3]}")

    def test_every_encoding_and_flip(self) -> None:
        for encoding in ["xml", "csv", "base64", "zlib", "gzip", "zstd"]:
            with self.subTest(encoding):
                self.check(tileset("sheet"), self.layer(encoding=encoding), self.layer(encoding=encoding))

    def test_margin_spacing_and_colour_key(self) -> None:
        self.check(tileset("padded", attributes='margin="3" spacing="3"', key='trans="ff00ff"'), self.layer())

    def test_large_tiles_and_offsets_in_every_order(self) -> None:
        tall = tileset("tall", (12, 20), 13, inside='<tileoffset x="-3" y="5"/>')
        for order in ["right-down", "right-up", "left-down", "left-up"]:
            with self.subTest(order):
                self.check(tileset("sheet"), tall, self.layer(range(9, 17)), attributes=f'renderorder="{order}"')

    def test_cells_that_are_not_square(self) -> None:
        self.check(tileset("sheet", (8, 6)), self.layer(range(1, 17)), cell=(8, 6))
        self.check(tileset("sheet"), self.layer(), cell=(13, 10))

    def test_a_collection_of_images(self) -> None:
        tiles = '<tile id="2"><image source="art/tree.png"/></tile><tile id="7"><image source="art/rock.png"/></tile>'
        self.check(f'<tileset firstgid="1" name="things" tilewidth="11" tileheight="19" columns="0">{tiles}</tileset>', self.layer([3, 8]))

    def test_external_tilesets_in_both_forms(self) -> None:
        (self.folder / "art/one.tsx").write_text('<tileset name="one" tilewidth="8" tileheight="8"><image source="sheet.png"/></tileset>')
        (self.folder / "two.tsx").write_text('<tileset name="two" tilewidth="12" tileheight="20"><image source="art/tall.png"/></tileset>')
        tiled("tiled", "--export-tileset", "json", self.folder / "two.tsx", self.folder / "two.tsj")
        self.check('<tileset firstgid="1" source="art/one.tsx"/><tileset firstgid="40" source="two.tsj"/>', self.layer([1, 12, 40, 43]))

    def test_infinite_maps_with_negative_chunks(self) -> None:
        for encoding in ["xml", "csv", "zlib"]:
            with self.subTest(encoding):
                layers = [self.layer(encoding=encoding, chunks=chunks) for chunks in [[(-32, -16), (0, 0)], [(-16, 16), (0, 0)]]]
                self.check(tileset("sheet"), *layers, attributes='infinite="1"')

    def test_groups_offsets_and_hidden_layers(self) -> None:
        moved, hidden = self.layer(attributes='offsetx="-7" offsety="2"'), self.layer(attributes='visible="0" offsety="9"')
        groups = f'<group name="a" offsetx="3" offsety="-5">{moved}<group name="b" offsetx="6">{self.layer()}{hidden}</group></group>'
        self.check(tileset("sheet"), self.layer(), groups, f'<group name="c" visible="0">{self.layer()}</group>')

    def test_opacity_and_translucent_art(self) -> None:
        faint = '<group name="faint" opacity="0.8">' + self.layer(attributes='opacity="0.5"') + "</group>"
        self.check(tileset("glass"), self.layer(), faint, self.layer(), tolerance=3)

    def test_tints(self) -> None:
        tinted = '<group name="blue" tintcolor="#80c0ff">' + self.layer(attributes='tintcolor="#ff8040"') + "</group>"
        self.check(tileset("sheet"), tinted, self.layer(attributes='tintcolor="#8040ff80"'), tolerance=3)

    def test_isometric_maps(self) -> None:
        tall = tileset("tall", (12, 20), 13, inside='<tileoffset x="-3" y="5"/>')
        self.check(tileset("sheet"), tall, self.layer(range(9, 17)), self.layer(attributes='offsetx="5"'), cell=(12, 6), kind="isometric")
        # The rasteriser frames an infinite map rightly only if the height that is left in its file is zero.
        self.check(tileset("sheet"), self.layer(chunks=[(-16, -16), (0, 0)]), attributes='infinite="1"', cell=(8, 4), kind="isometric", rows=0)

    def test_staggered_and_hexagonal_maps(self) -> None:
        tall = tileset("tall", (12, 20), 13)
        for kind, axis, index in itertools.product(["staggered", "hexagonal"], "xy", ["odd", "even"]):
            with self.subTest(f"{kind} {axis} {index}"):
                # On a hexagonal map, the diagonal flip is a turn by 60 degrees, whose edges are not exact.
                self.flips = FLIPS[::2] if kind == "hexagonal" else FLIPS
                attributes = f'staggeraxis="{axis}" staggerindex="{index}" hexsidelength="4"'
                self.check(tileset("sheet"), tall, self.layer(range(9, 17)), attributes=attributes, cell=(12, 10), kind=kind)
        self.flips = FLIPS
        attributes = 'staggeraxis="y" staggerindex="odd" infinite="1"'
        self.check(tileset("sheet"), self.layer(chunks=[(-16, -16), (0, 0)]), attributes=attributes, cell=(9, 7), kind="staggered")

    def test_hexagonal_tiles_turn_by_sixths(self) -> None:
        self.flips = [flips << 28 for flips in range(16)]
        self.share = 0.03
        self.check(tileset("sheet"), self.layer(), attributes='staggeraxis="y" staggerindex="odd" hexsidelength="4"', cell=(14, 12), kind="hexagonal")

    def test_tile_objects_and_image_layers(self) -> None:
        image = '<imagelayer name="picture" offsetx="9" offsety="4"><image source="art/tree.png"/></imagelayer>'
        for kind, order in [("orthogonal", "topdown"), ("orthogonal", "index"), ("isometric", "index")]:
            with self.subTest(f"{kind} {order}"):
                places = [(self.dice.randrange(0, 56, 2), self.dice.randrange(8, 56, 2)) for _ in range(30)]
                objects = "".join(
                    f'<object id="{id}" gid="{id % 12 + 1 | self.dice.choice(FLIPS)}" x="{x}" y="{y}" width="{8 << id % 2}" height="8"/>'
                    for id, (x, y) in enumerate(places, 1)
                )
                group = f'<objectgroup name="things" draworder="{order}" offsetx="2">{objects}</objectgroup>'
                self.check(tileset("sheet"), self.layer(), image, group, cell=(16, 8), kind=kind)

    def test_animated_tiles_at_time_zero(self) -> None:
        frames = '<frame tileid="5" duration="100"/><frame tileid="0" duration="50"/>'
        self.check(tileset("sheet", inside=f'<tile id="0"><animation>{frames}</animation></tile>'), self.layer([1, 2, 6]))

    def test_objects_and_templates_read_the_same_as_tiled_saves_them(self) -> None:
        (self.folder / "art/one.tsx").write_text('<tileset name="one" tilewidth="8" tileheight="8"><image source="sheet.png"/></tileset>')
        (self.folder / "art/chest.tx").write_text(
            '<template><tileset firstgid="1" source="one.tsx"/><object name="chest" type="loot" gid="3" width="16" height="8">'
            '<properties><property name="gold" type="int" value="5"/><property name="open" type="bool" value="false"/></properties>'
            "</object></template>"
        )
        objects = """<objectgroup name="things" visible="0">
            <object id="1" template="art/chest.tx" x="8" y="24"><properties><property name="gold" type="int" value="9"/></properties></object>
            <object id="2" x="1.5" y="2" rotation="30"><polygon points="0,0 9,1 -3,7.5"/></object>
            <object id="3" name="sign" x="4" y="4" width="30" height="9"><text>Keep &amp; out</text><properties>
                <property name="ink" type="color" value="#ff102030"/><property name="next" type="object" value="2"/>
                <property name="art" type="file" value="art/rock.png"/><property name="rate" type="float" value="2"/></properties></object>
            <object id="4" x="9" y="9"><point/></object><object id="5" width="4" height="6"><ellipse/></object></objectgroup>"""
        self.check('<tileset firstgid="1" source="art/one.tsx"/>', self.layer(), objects)
        chest = totals("level", self.folder / "again.tmj")["objects"][0]
        self.assertEqual([chest["class"], chest["bounds"], chest["properties"]], ["loot", [[8, 16], [24, 24]], {"gold": 9, "open": False}])

    def test_the_hordes_level_opens_in_tiled(self) -> None:
        tiled("tiled", "--export-map", "json", ROOT / "assets/horde.tmx", self.folder / "horde.tmj")
        self.assertEqual(totals("level", self.folder / "horde.tmj", "--root", "/"), totals("level", ROOT / "assets/horde.tmx"))


if __name__ == "__main__":
    unittest.main()
