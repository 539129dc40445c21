//! Text and panels as loose sprites, so that every painter can show them.

use sward::{Bounds, Clip, DrawList, Frame, Sprite, Texture, Vec2};

/// The size of a character.
pub const CELL: Vec2 = Vec2::new(6.0, 10.0);

/// A clip for each character from the space on. The last is a solid block.
#[derive(Debug)]
pub struct Font(pub Vec<Clip>);

impl Font {
    #[cfg(feature = "sheet")]
    pub fn new() -> Self {
        Self::from_texture(
            &Texture::from_png(include_bytes!("../../assets/font.png")).expect("the font is a PNG"),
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
        let sprite = Sprite::new()
            .with_tint(color)
            .with_scale(area.size() / Vec2::new(6.0, 9.0))
            .with_depth(0.0);
        list.sprite(&self.0[95], 0.0, area.min, sprite);
    }

    /// Lines of text on a dark panel. `anchor` says which point of the panel stands at `at`: (0, 0)
    /// is its top left and (1, 1) its bottom right. Text in [brackets] is picked out.
    pub fn panel(&self, list: &mut DrawList, at: Vec2, anchor: Vec2, text: &str) {
        let length =
            |line: &str| line.chars().filter(|character| !"[]".contains(*character)).count();
        let size = Vec2::new(
            text.lines().map(length).max().unwrap_or(0) as f32,
            text.lines().count() as f32,
        ) * CELL
            + 5.0;
        let corner = (at - size * anchor).round();
        self.fill(list, Bounds::new(corner, corner + size), [14, 22, 26, 190]);
        for (row, line) in text.lines().enumerate() {
            let mut pen = corner + Vec2::new(3.0, 4.0 + CELL.y * row as f32);
            for (piece, color) in line
                .split(['[', ']'])
                .zip([[222, 230, 214, 255], [255, 217, 112, 255]].into_iter().cycle())
            {
                self.text(list, pen, color, piece);
                pen.x += CELL.x * piece.chars().count() as f32;
            }
        }
    }
}
