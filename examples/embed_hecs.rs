//! A game that keeps its actors in hecs, has its own loop and draws them itself, with a field added:
//! `cargo run --release --example embed_hecs`. The lines that belong to sward are marked.

use macroquad::prelude::*;
use sward::{Sheet, prelude::*};

struct Position(Vec2);
struct Velocity(Vec2);
struct Paint(Color);

table! {
    struct Tuft {}
    enum Grass { Swaying, Rustling }
}

fn anywhere() -> Vec2 {
    vec2(rand::gen_range(0.0, screen_width()), rand::gen_range(0.0, screen_height()))
}

fn draw_actor(world: &hecs::World, actor: hecs::Entity) {
    if let Ok((Position(at), Paint(color))) = world.query_one::<(&Position, &Paint)>(actor).get() {
        draw_rectangle(at.x - 11.0, at.y - 30.0, 22.0, 30.0, *color);
        draw_circle(at.x, at.y - 32.0, 11.0, *color);
        draw_circle(at.x - 4.0, at.y - 33.0, 2.0, BLACK);
        draw_circle(at.x + 4.0, at.y - 33.0, 2.0, BLACK);
    }
}

#[macroquad::main("sward: embedded in a hecs game")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = hecs::World::new();
    for color in [PINK, SKYBLUE, GOLD, VIOLET].repeat(4) {
        let velocity = Vec2::from_angle(rand::gen_range(0.0, std::f32::consts::TAU)) * 70.0;
        world.spawn((Position(anywhere()), Velocity(velocity), Paint(color)));
    }

    // sward: a texture that the game has already loaded its own way will do.
    let own_texture =
        Texture2D::from_file_with_format(include_bytes!("../assets/tuft_strip8.png"), None);
    own_texture.set_filter(FilterMode::Nearest);
    let mut painter = Painter::new();
    let mut list = DrawList::new();
    let sheet = Sheet::from_grid(&painter.import(&own_texture)?, [28, 28], 0.15)?;
    let mut grass = Field::<Tuft>::new(24.0);
    grass.rules(Grass::Swaying).clip(sheet.cut(0..4)?);
    grass.rules(Grass::Rustling).clip(sheet.cut(4..8)?).after_clip(Grass::Swaying);
    let look = || Sprite::new().with_scale([2.0, 2.0]).with_phase(rand::gen_range(0.0, 1.0));
    grass.spawn_many(
        Grass::Swaying,
        (0..2000).map(|_| (Body::at(anywhere()).with_sprite(look()), Tuft {})),
    );

    while !is_key_pressed(KeyCode::Escape) {
        let dt = get_frame_time().min(0.1);
        let screen = vec2(screen_width(), screen_height());
        for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>() {
            position.0 = (position.0 + velocity.0 * dt).rem_euclid(screen);
            // sward: actors push the grass aside.
            grass
                .select(Shape::circle(position.0, 18.0))
                .in_state(Grass::Swaying)
                .switch(Grass::Rustling);
        }
        grass.step(dt); // sward

        clear_background(Color::from_hex(0x37703f));
        // sward: a mark for each actor has it drawn between the right tufts.
        list.begin(painter.view()).add(&grass);
        for (actor, position) in world.query_mut::<(hecs::Entity, &Position)>() {
            list.mark(position.0.y, actor);
        }
        painter.paint(&mut list, |&actor| draw_actor(&world, actor))?;
        next_frame().await;
    }
    Ok(())
}
