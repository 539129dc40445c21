//! The CPU time to order and submit sprites through macroquad: `cargo bench --bench draw`.
//! It needs a display.

#[path = "../examples/shared/support/mod.rs"]
mod support;
mod shared {
    pub mod gl;
    pub mod harness;
}

use harness::{Contestant, Options, Scene, contestant, scene};
use macroquad::prelude::*;
use shared::{gl, harness};
use support::{cli, dice::Dice, window};
use sward::prelude::*;

const SCENES: &[Scene] = &[
    scene("draw", "order and submit sprites that are all in view", 2, |rows| {
        contestants(rows, false)
    }),
    scene("draw-moving", "the same, with every sprite moving", 2, |rows| contestants(rows, true)),
    scene(
        "vista",
        "a whole frame of swaying tufts that are all in view, with 200 changes, 20 marks and a sprite that walks",
        2,
        vista,
    ),
];
const SIDE: u32 = 8;

table! { struct Mote { velocity: Vec2 } enum Air { Afloat } }

#[derive(Clone, Copy)]
struct Plain {
    position: Vec2,
    velocity: Vec2,
    frame: u16,
}

/// On whole pixels, so that both ways of drawing give the very same picture.
fn input(rows: usize) -> Vec<Plain> {
    let mut dice = Dice(1);
    let plain = |_| Plain {
        position: dice.point(Vec2::splat(20.0), window::size() - 20.0).round(),
        velocity: dice.point(Vec2::splat(-4.0), Vec2::splat(4.0)).round(),
        frame: dice.below(4) as u16,
    };
    (0..rows).map(plain).collect()
}

fn pixels() -> Vec<u8> {
    (0..4 * SIDE * SIDE)
        .flat_map(|index| [(index * 37) as u8, (index * 11) as u8, (index % 32 * 8) as u8, 255])
        .collect()
}

/// `draw` is told which way the sprites move in this frame, if they do.
fn timed(name: &str, moving: bool, mut draw: impl FnMut(Option<f32>) + 'static) -> Contestant {
    let mut frames = 0;
    let frame: Box<dyn FnMut(bool) -> bool> = Box::new(move |advance| {
        frames += usize::from(advance);
        draw((moving && advance).then_some(if frames / 3 % 2 == 0 { 1.0 } else { -1.0 }));
        gl::flush();
        frames > 0
    });
    contestant(
        name,
        frame,
        |frame| _ = gl::without_rasterising(|| frame(true)),
        |frame| {
            clear_background(BLACK);
            let has_run = frame(false);
            support::hash(
                window::screenshot()
                    .pixels
                    .into_iter()
                    .map(|pixel| u32::from_le_bytes(pixel).into()),
            ) * u64::from(has_run)
        },
    )
}

fn sward(name: &str, rows: usize, moving: bool, instancing: bool) -> Contestant {
    let texture = Texture::new(4 * SIDE, SIDE, pixels()).expect("the sizes fit");
    let clip = |frame| {
        Clip::new(&texture, [Frame::new([frame * SIDE, 0, SIDE, SIDE], 1.0)]).expect("it is inside")
    };
    let mut field = Field::new(32.0);
    let mut painter = Painter::new();
    let mut list = DrawList::new();
    painter.set_instancing(instancing);
    field.rules(Air::Afloat).clips((0..4).map(clip));
    let row = |plain: Plain| {
        (
            Body::at(plain.position).with_sprite(Sprite::new().with_variant(plain.frame)),
            Mote { velocity: plain.velocity },
        )
    };
    field.spawn_many(Air::Afloat, input(rows).into_iter().map(row));
    timed(name, moving, move |direction| {
        if let Some(direction) = direction {
            field.select(..).integrate(Mote::velocity, direction);
        }
        field.step(1.0 / 60.0);
        painter
            .paint(list.begin(painter.view()).add(&field), |()| {})
            .expect("the texture is small");
    })
}

fn macroquad(name: &str, rows: usize, moving: bool, sorts: bool) -> Contestant {
    let texture = Texture2D::from_rgba8(4 * SIDE as u16, SIDE as u16, &pixels());
    texture.set_filter(FilterMode::Nearest);
    let mut sprites = input(rows);
    let mut order = Vec::<u64>::new();
    timed(name, moving, move |direction| {
        if let Some(direction) = direction {
            sprites.iter_mut().for_each(|sprite| sprite.position += sprite.velocity * direction);
        }
        if sorts || order.is_empty() {
            order.clear();
            order.extend((0..).zip(&sprites).map(|(index, sprite): (u64, _)| {
                u64::from(sprite.position.y.to_bits()) << 32 | index
            }));
            order.sort_unstable();
        }
        for sprite in order.iter().map(|&key| sprites[key as u32 as usize]) {
            let side = SIDE as f32;
            let at = sprite.position;
            let params = DrawTextureParams {
                source: Some(Rect::new(f32::from(sprite.frame) * side, 0.0, side, side)),
                ..Default::default()
            };
            draw_texture_ex(&texture, at.x - side / 2.0, at.y - side, WHITE, params);
        }
    })
}

fn contestants(rows: usize, moving: bool) -> Vec<Contestant> {
    let mut all = vec![
        sward("sward", rows, moving, true),
        sward("sward-quads", rows, moving, false),
        macroquad("macroquad", rows, moving, true),
    ];
    all.extend((!moving).then(|| macroquad("macroquad-presorted", rows, moving, false)));
    all
}

/// The rival is sward itself, working out each sprite on the CPU, as it does on a driver that cannot keep them.
fn vista(rows: usize) -> Vec<Contestant> {
    table! { struct Tuft {} enum Grass { Idle, Bent } }
    let with = |name, instancing| {
        let texture = Texture::new(4 * SIDE, SIDE, pixels()).expect("the sizes fit");
        let sway = Clip::strip(&texture, 4, 0.125).expect("it divides");
        let (mut field, mut list, mut painter) =
            (Field::new(16.0), DrawList::new(), Painter::new());
        painter.set_instancing(instancing);
        field.rules(Grass::Idle).clip(&sway);
        field
            .rules(Grass::Bent)
            .clip(sway.clone().with_direction(sward::Direction::Reverse))
            .after(0.5, Grass::Idle);
        let row = |plain: Plain| {
            (
                Body::at(plain.position)
                    .with_sprite(Sprite::new().with_phase(f32::from(plain.frame) / 8.0)),
                Tuft {},
            )
        };
        field.spawn_many(Grass::Idle, input(rows).into_iter().map(row));
        let (ids, mut dice): (Vec<_>, _) = (field.query(..).ids().collect(), Dice(2));
        let mut places = [Vec2::ZERO; 21];
        timed(name, true, move |direction| {
            if direction.is_some() {
                // With as many that end, that is 200 changes.
                (0..100).for_each(|_| {
                    _ = field.switch(ids[dice.below(rows as u32) as usize], Grass::Bent)
                });
                field.step(1.0 / 64.0);
                places.fill_with(|| dice.point(Vec2::ZERO, window::size()).round());
            }
            list.begin(painter.view()).add(&field).sprite(&sway, 0.0, places[0], Sprite::new());
            places[1..].iter().for_each(|&at| _ = list.mark(at.y, at));
            painter
                .paint(&mut list, |at| draw_rectangle(at.x, at.y - 16.0, 12.0, 16.0, RED))
                .expect("the texture is small");
        })
    };
    vec![with("sward", true), with("sward-quads", false)]
}

fn main() {
    let options = cli::or_exit(Options::parse(SCENES));
    window::open("sward: draw", async move {
        // The largest draw calls that 16-bit indices allow, which is macroquad at its best.
        macroquad::window::gl_set_drawcall_buffer_capacity(65_532, 98_298);
        next_frame().await;
        harness::run(SCENES, &options, gl::clock, true)
    });
}
