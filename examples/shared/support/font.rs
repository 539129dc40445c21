//! Text and panels as loose sprites, so that every painter can show them.

use sward::{Bounds, Clip, DrawList, Frame, Sprite, Texture, Vec2};

/// The size of a character.
pub const CELL: Vec2 = Vec2::new(6.0, 10.0);

pub const PANEL: [u8; 4] = [14, 22, 26, 190];
pub const HIGHLIGHT: [u8; 4] = [255, 217, 112, 255];
const PLAIN: [u8; 4] = [222, 230, 214, 255];
/// How much wider and higher a panel is than its text.
const PADDING: f32 = 5.0;

/// A clip for each character from the space on. The last is a solid block.
#[derive(Debug)]
pub struct Font(pub Vec<Clip>);

impl Font {
    pub fn new() -> Self {
        Self::from_texture(
            &Texture::from_png(include_bytes!("../../../assets/font.png"))
                .expect("the font is a PNG"),
        )
    }

    fn from_texture(texture: &Texture) -> Self {
        let glyph = |index: u32| {
            Clip::new(
                texture,
                [Frame::new([index % 16 * 6, index / 16 * 9, 6, 9], 1.0).with_anchor([0.0, 0.0])],
            )
        };
        Self((0..96).map(|index| glyph(index).expect("the font has 96 cells")).collect())
    }

    pub fn index(character: char) -> u16 {
        (if (' '..='~').contains(&character) { character } else { '?' }) as u16 - 32
    }

    /// Things are drawn in the order given.
    pub fn text(&self, list: &mut DrawList, at: Vec2, color: [u8; 4], text: &str) {
        for (column, character) in
            text.chars().enumerate().filter(|(_, character)| *character != ' ')
        {
            let sprite = Sprite::new().with_tint(color).with_depth(0.0);
            list.sprite(
                &self.0[usize::from(Self::index(character))],
                0.0,
                at + Vec2::X * CELL.x * column as f32,
                sprite,
            );
        }
    }

    pub fn fill(&self, list: &mut DrawList, area: Bounds, color: [u8; 4]) {
        self.fill_at(list, area, color, 0.0);
    }

    pub fn fill_at(&self, list: &mut DrawList, area: Bounds, color: [u8; 4], depth: f32) {
        let sprite = Sprite::new()
            .with_tint(color)
            .with_scale(area.size() / Vec2::new(6.0, 9.0))
            .with_depth(depth);
        list.sprite(&self.0[95], 0.0, area.min, sprite);
    }

    /// Lines of text on a dark panel. `anchor` says which point of the panel stands at `at`: (0, 0)
    /// is its top left and (1, 1) its bottom right. Text in [brackets] is picked out.
    pub fn panel(&self, list: &mut DrawList, at: Vec2, anchor: Vec2, text: &str) -> Bounds {
        let size = panel_size(text);
        let corner = (at - size * anchor).round();
        let area = Bounds::new(corner, corner + size);
        self.fill(list, area, PANEL);
        for (row, line) in text.lines().enumerate() {
            let mut pen = corner + Vec2::new(3.0, 4.0 + CELL.y * row as f32);
            for (piece, color) in line.split(['[', ']']).zip([PLAIN, HIGHLIGHT].into_iter().cycle())
            {
                self.text(list, pen, color, piece);
                pen.x += CELL.x * piece.chars().count() as f32;
            }
        }
        area
    }

    /// A [`panel`](Self::panel) at that point of `room`, wrapped to its width.
    pub fn panel_in(&self, list: &mut DrawList, room: Bounds, anchor: Vec2, text: &str) -> Bounds {
        let columns = (((room.size().x - PADDING) / CELL.x) as usize).max(8);
        self.panel(list, room.min + room.size() * anchor, anchor, &wrap(text, columns))
    }
}

pub fn panel_size(text: &str) -> Vec2 {
    Vec2::new(text.lines().map(width).max().unwrap_or(0) as f32, text.lines().count() as f32) * CELL
        + PADDING
}

fn width(line: &str) -> usize {
    line.chars().filter(|character| !"[]".contains(*character)).count()
}

/// Breaks lines at two spaces if it can, which keeps a key with its meaning, or else at one, or else anywhere.
pub fn wrap(text: &str, columns: usize) -> String {
    let mut wrapped = String::new();
    for mut rest in text.lines() {
        while width(rest) > columns {
            let mut shown = rest.char_indices().filter(|(_, own)| !"[]".contains(*own));
            let (end, _) = shown.nth(columns).expect("it is wider");
            let last = |gap| {
                rest.match_indices(gap).map(|(at, _)| at).filter(|at| (1..=end).contains(at)).last()
            };
            let (line, after) = rest.split_at(last("  ").or_else(|| last(" ")).unwrap_or(end));
            wrapped.extend([line, "\n"]);
            rest = after.trim_start();
        }
        wrapped.extend([rest, "\n"]);
    }
    wrapped
}
