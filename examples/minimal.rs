//! Grass that rustles under the mouse: `cargo run --release --example minimal`.

use macroquad::prelude::*;
use sward::{Sheet, prelude::*};

table! {
    struct Tuft {}
    enum Grass { Swaying, Rustling }
}

#[macroquad::main("sward: minimal")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let texture = Texture::from_png(include_bytes!("../assets/tuft_strip8.png"))?;
    let sheet = Sheet::from_grid(&texture, [28, 28], 0.15)?;

    let mut field = Field::<Tuft>::new(32.0);
    field.rules(Grass::Swaying).clip(sheet.cut(0..4)?);
    field.rules(Grass::Rustling).clip(sheet.cut(4..8)?).after_clip(Grass::Swaying);
    for _ in 0..2500 {
        let at = [rand::gen_range(0.0, screen_width()), rand::gen_range(0.0, screen_height())];
        let sprite = Sprite::new().with_scale([2.0, 2.0]).with_phase(rand::gen_range(0.0, 1.0));
        field.spawn(Grass::Swaying, Body::at(at).with_sprite(sprite), Tuft {});
    }

    let mut painter = Painter::new();
    let mut list = DrawList::new();
    while !is_key_pressed(KeyCode::Escape) {
        let (x, y) = mouse_position();
        field.select(Shape::circle([x, y], 32.0)).in_state(Grass::Swaying).switch(Grass::Rustling);
        field.step(get_frame_time());

        clear_background(Color::from_hex(0x37703f));
        list.begin(painter.view()).add(&field).mark(y, ());
        painter.paint(&mut list, |()| draw_circle(x, y - 14.0, 14.0, ORANGE))?;
        next_frame().await;
    }
    Ok(())
}
