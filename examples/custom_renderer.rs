//! Draws without macroquad, as a wgpu, ggez or Bevy game would. Here the "GPU" is the terminal:
//! `cargo run --example custom_renderer --no-default-features`.

use std::collections::HashMap;
use sward::{Batch, Command, prelude::*};

const SCREEN: [usize; 2] = [72, 16];

table! {
    struct Tuft {}
    enum Grass { Standing, Flat }
}

struct Renderer {
    /// A texture is uploaded when a batch first names it. This one turns brightness into letters.
    uploads: HashMap<Texture, Vec<Option<char>>>,
    screen: [[char; SCREEN[0]]; SCREEN[1]],
    draw_calls: usize,
}

impl Renderer {
    /// On a GPU: bind the texture and the blend mode, upload `batch.instances`, and draw that many quads.
    fn draw(&mut self, batch: Batch) {
        let upload = self.uploads.entry(batch.texture.clone()).or_insert_with(|| {
            let pixels = batch.texture.rgba().unwrap_or_default().chunks(4);
            pixels
                .map(|pixel| {
                    (pixel[3] > 0).then(|| ['_', '\\', '|', '/'][usize::from(pixel[1] / 64)])
                })
                .collect()
        });
        for instance in batch.instances {
            let top_left = instance.corners()[0];
            let [left, top, width, height] = instance.rect.map(usize::from);
            for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
                if let Some(letter) = upload[(top + y) * batch.texture.width() as usize + left + x]
                {
                    put(&mut self.screen, top_left + Vec2::new(x as f32, y as f32), letter);
                }
            }
        }
        self.draw_calls += 1;
    }
}

fn put(screen: &mut [[char; SCREEN[0]]], at: Vec2, letter: char) {
    if let Some(cell) = screen
        .get_mut(at.y as usize)
        .and_then(|row| row.get_mut(at.x as usize))
        .filter(|_| at.min_element() >= 0.0)
    {
        *cell = letter;
    }
}

fn main() -> Result<(), sward::SpriteError> {
    // Two frames of 3 x 2: a tuft, and a flattened one.
    let pixel = |letter| "_\\|/".find(letter).map_or([0; 4], |shade| [0, shade as u8 * 64, 0, 255]);
    let texture = Texture::new(
        6,
        2,
        concat!(" |    ", "\\|/___").chars().flat_map(pixel).collect::<Vec<_>>(),
    )?;

    let mut grass = Field::<Tuft>::new(8.0);
    grass.rules(Grass::Standing).clip(Clip::new(&texture, [Frame::new([0, 0, 3, 2], 1.0)])?);
    grass
        .rules(Grass::Flat)
        .clip(Clip::new(&texture, [Frame::new([3, 0, 3, 2], 1.0)])?)
        .after(2.0, Grass::Standing);
    let spot = |index: u32| {
        [(index % 300 * 5 + index / 300 % 2 * 2) as f32 + 1.5, (index / 300 * 2) as f32]
    };
    grass.spawn_many(Grass::Standing, (0..90_000).map(|index| (spot(index), Tuft {})));

    let mut walker = Vec2::new(0.0, 9.0);
    for _ in 0..180 {
        walker.x += 0.3;
        grass.select(Shape::circle(walker, 3.2)).switch(Grass::Flat);
        grass.step(1.0 / 60.0);
    }

    let mut renderer =
        Renderer { uploads: HashMap::new(), screen: [[' '; SCREEN[0]]; SCREEN[1]], draw_calls: 0 };
    let mut list = DrawList::new();
    list.begin(Bounds::new([0.0, 0.0], SCREEN.map(|side| side as f32)))
        .add(&grass)
        .mark(walker.y + 1.0, '@');
    for command in list.commands() {
        match command {
            Command::Batch(batch) => renderer.draw(batch),
            Command::Mark(&letter) => put(&mut renderer.screen, walker, letter),
        }
    }
    renderer.screen.iter().for_each(|row| println!("{}", String::from_iter(row)));
    println!("{} of {} tufts in {} draw calls", list.len(), grass.len(), renderer.draw_calls);
    Ok(())
}
