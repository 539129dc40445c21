//! 100,000 boids that flee the mouse: `cargo run --release --example flock`.

use macroquad::prelude::*;
use sward::prelude::*;

const BOIDS: usize = 100_000;
const SKY: Bounds = Bounds { min: Vec2::ZERO, max: vec2(5120.0, 2880.0) };
const SIGHT: f32 = 18.0;

table! {
    struct Boid { velocity: Vec2, alignment: Vec2, cohesion: Vec2 }
    enum Flight { Flying }
}

fn fly(boids: &mut Field<Boid>, hawk: Vec2, dt: f32) {
    boids.select(Shape::circle(hawk, 180.0)).flee(Boid::velocity, hawk, 14.0, dt);
    let mut all = boids.select(..);
    all.neighborhood(SIGHT, ..).mean(Boid::velocity, Boid::alignment).mean_offset(Boid::cohesion);
    all.accelerate(Boid::velocity, Boid::alignment, 5.0 * dt)
        .accelerate(Boid::velocity, Boid::cohesion, 12.0 * dt)
        .set_speed(Boid::velocity, 130.0)
        .integrate(Boid::velocity, dt)
        .separate(Crowding::new().without_queueing())
        .wrap(SKY)
        .face(Boid::velocity, Facing::Rotation);
    boids.step(dt);
}

/// An arrowhead that points along x.
fn arrow() -> Result<Clip, sward::SpriteError> {
    let pixel =
        |index: i32| [255, 255, 255, 255 * u8::from(2 * (index / 9 - 3).abs() < 9 - index % 9)];
    let texture = Texture::new(9, 7, Vec::from_iter((0..63).flat_map(pixel)))?;
    Ok(Clip::strip(&texture, 1, 1.0)?.with_anchor([0.5, 0.5]))
}

fn window() -> Conf {
    Conf {
        window_title: "sward: flock".into(),
        window_width: 1280,
        window_height: 720,
        ..Conf::default()
    }
}

#[macroquad::main(window)]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut boids = Field::new(SIGHT);
    boids.rules(Flight::Flying).clip(arrow()?);
    let random = || vec2(rand::gen_range(0.0, 1.0), rand::gen_range(0.0, 1.0));
    let body = || Body::at(random() * SKY.max).with_hitbox(Hitbox::circle(3.5));
    let boid = || Boid { velocity: random() - 0.5, ..Boid::default() };
    boids.spawn_many(Flight::Flying, (0..BOIDS).map(|_| (body(), boid())));

    let (mut painter, mut list, mut clock) = (Painter::new(), DrawList::new(), Clock::default());
    let (mut zoom, mut tick_ms) = (0.5_f32, 0.0);
    clock.set_max_ticks(2);
    while !is_key_pressed(KeyCode::Escape) {
        zoom = (zoom * 1.25_f32.powf(mouse_wheel().1.clamp(-1.0, 1.0))).clamp(0.25, 3.0);
        let view = Bounds::centered(SKY.center(), vec2(screen_width(), screen_height()) / zoom);
        for _ in 0..clock.advance(get_frame_time()) {
            let start = get_time();
            fly(&mut boids, view.min + Vec2::from(mouse_position()) / zoom, clock.dt());
            tick_ms += ((get_time() - start) * 1e3 - tick_ms) / 10.0;
        }

        clear_background(Color::from_hex(0x0b1026));
        set_camera(&Camera2D {
            target: view.center(),
            zoom: 2.0 / view.size(),
            ..Camera2D::default()
        });
        // Each heading has its own colour, so that flocks stand out.
        list.begin(view).interpolate(clock.alpha()).add_with(&boids, |boid| {
            let wave =
                |turn: f32| ((boid.rotation / std::f32::consts::PI + turn) % 2.0 - 1.0).abs();
            boid.tint = Color::new(
                0.2 + 0.8 * wave(2.0),
                0.2 + 0.8 * wave(2.67),
                0.4 + 0.6 * wave(3.33),
                1.0,
            )
            .into();
        });
        painter.paint(&mut list, |()| {})?;
        set_default_camera();
        draw_rectangle(0.0, 0.0, 620.0, 32.0, BLACK);
        draw_text(
            format!("{BOIDS} boids, {tick_ms:.1} ms a tick. Mouse: hawk. Wheel: zoom."),
            8.0,
            22.0,
            24.0,
            WHITE,
        );
        next_frame().await;
    }
    Ok(())
}
