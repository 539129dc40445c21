//! Shaders of your own, shadows and night: `cargo run --release --example materials`.

mod shared {
    pub mod support;
}

use macroquad::prelude::*;
use shared::support;
use support::cli::{self, Result, RunFlags};
use support::controls::Controls;
use support::{dice::Dice, font::Font, window};
use sward::{Hooks, Material, Sheet, prelude::*};

const USAGE: &str = "\
Wind in the vertex shader, an outline, a palette swap, shadows and night. The keys are shown on screen.

  --ticks T          exit after T frames
  --screenshot FILE  write a PNG of the last frame";

const WIND: &str = "
vec2 vertex(Vertex own) {
    float gust = 0.5 + 0.5 * sin(own.origin.x / 60.0 + own.origin.y / 90.0 - 2.0 * time.x);
    return own.position + vec2(0.6 * gust * gust * (own.origin.y - own.position.y), 0.0);
}";

/// `data` has the line of the palette, and whether to draw the outline.
const TEAMS: &str = "
vec4 fragment(Fragment own) {
    float shade = dot(own.color.rgb, vec3(0.3, 0.6, 0.1));
    vec4 swapped = texture2D(palettes, vec2(shade, (own.data.x + 0.5) / 4.0));
    float beside = max(max(frame(own.texel + vec2(1, 0)).a, frame(own.texel - vec2(1, 0)).a),
                       max(frame(own.texel + vec2(0, 1)).a, frame(own.texel - vec2(0, 1)).a));
    return own.color.a > 0.5 ? vec4(swapped.rgb, 1.0) : ink * step(0.5, beside) * own.data.y;
}";

table! { struct Tuft {} enum Grass { Swaying } }
table! { struct Monster { velocity: Vec2 } enum Gait { Roaming } }

/// `alpha` is given how far out a pixel is, from 0 to 1.
fn disc(width: u32, height: u32, color: [u8; 3], alpha: impl Fn(f32) -> f32) -> Result<Clip> {
    let out = |index: u32| {
        (vec2((index % width) as f32 + 0.5, (index / width) as f32 + 0.5) * 2.0
            / vec2(width as f32, height as f32)
            - 1.0)
            .length()
    };
    let pixels = (0..width * height).flat_map(|index| {
        [color[0], color[1], color[2], (255.0 * alpha(out(index).min(1.0))) as u8]
    });
    Ok(Clip::strip(&Texture::new(width, height, pixels.collect::<Vec<_>>())?, 1, 1.0)?
        .with_anchor([0.5, 0.5]))
}

/// Four lines of eight shades.
fn palettes() -> Result<Texture> {
    let shade = |hue: Vec3, step: u8| {
        (hue * (0.15 + f32::from(step) * 0.26)
            + Vec3::splat(f32::from(step.saturating_sub(4)) * 0.15))
        .extend(1.0)
    };
    let hues =
        [vec3(1.0, 0.3, 0.25), vec3(0.3, 0.6, 1.0), vec3(1.0, 0.8, 0.2), vec3(0.8, 0.4, 1.0)];
    let colors = hues.into_iter().flat_map(|hue| (0..8).map(move |step| shade(hue, step)));
    Ok(Texture::new(
        8,
        4,
        colors
            .flat_map(|color| color.to_array().map(|share| (share * 255.0) as u8))
            .collect::<Vec<_>>(),
    )?)
}

async fn play(flags: RunFlags) -> Result {
    let (mut painter, font, mut dice) = (Painter::new(), Font::new(), Dice(flags.seed));
    let wind = Material::new("wind").with_uniform("time", [0.0; 4]).with_reach(12.0);
    let teams = Material::new("teams")
        .with_uniform("ink", WHITE)
        .with_texture("palettes", &palettes()?)
        .with_padding(1);
    painter.compile(&wind, Hooks::new().with_vertex(WIND))?;
    painter.compile(&teams, Hooks::new().with_fragment(TEAMS))?;

    let land = Bounds::centered([0.0, 0.0], [460.0, 270.0]);
    let meadow = Sheet::from_json(
        include_bytes!("../assets/meadow.json"),
        include_bytes!("../assets/meadow.png"),
    )?;
    let mut grass = Field::new(16.0);
    grass.rules(Grass::Swaying).clips([
        meadow.clip("idle 0")?,
        meadow.clip("idle 1")?,
        meadow.clip("idle 2")?,
    ]);
    grass.set_material(&wind);
    let tuft =
        |at| (Body::at(at).with_sprite(Sprite::new().with_variant(dice.below(3) as u16)), Tuft {});
    grass.spawn_many(Grass::Swaying, Scatter::spacing(9.0).in_shape(land).into_iter().map(tuft));

    let horde = Sheet::from_json(
        include_bytes!("../assets/horde.json"),
        include_bytes!("../assets/horde.png"),
    )?;
    let mut monsters = Field::new(16.0);
    monsters
        .rules(Gait::Roaming)
        .clip(horde.clip("monster 4")?.with_anchor([0.5, 0.65]).with_material(&teams));
    for team in (0..4).cycle().take(48) {
        let body = Body::at(dice.point(land.min, land.max))
            .with_sprite(Sprite::new().with_data([team, 0, 0]));
        monsters.spawn(Gait::Roaming, body, Monster { velocity: dice.direction() * 14.0 });
    }

    let shadow =
        disc(22, 9, [90, 100, 130], |out| f32::from(out < 1.0))?.with_blend(Blend::Multiply);
    let lamp =
        disc(96, 96, [255, 205, 130], |out| (1.0 - out).powi(2))?.with_blend(Blend::Additive);
    let light_map = render_target(320, 180);
    let night = Clip::strip(&painter.import_target(&light_map)?, 1, 1.0)?
        .with_anchor([0.0, 0.0])
        .with_blend(Blend::Multiply);
    let (mut list, mut lights, mut hud, mut is_night) =
        (DrawList::new(), DrawList::new(), DrawList::new(), true);
    let mut controls = Controls::new(&[]);
    for frame in 1.. {
        controls.poll();
        is_night ^= controls.is_pressed(KeyCode::N);
        let (dt, view) = (
            get_frame_time().min(0.1),
            Bounds::centered([0.0, 0.0], window::size() * (420.0 / window::size().x)),
        );
        monsters
            .select(..)
            .integrate(Monster::velocity, dt)
            .bounce(land, Monster::velocity, 1.0)
            .face(Monster::velocity, Facing::Flip);
        monsters.step(dt);
        grass.step(dt);
        wind.set("time", [get_time() as f32, 0.0, 0.0, 0.0]);

        let pointed = monsters.query(Shape::circle(window::mouse(view), 60.0));
        let pointed: Vec<_> = pointed.ids().collect();
        list.begin(view).add_as(&monsters, &shadow, f32::MAX).add(&grass);
        list.add_each(&monsters, |id, sprite| sprite.data[1] = pointed.contains(&id).into());
        if is_night {
            set_camera(&Camera2D {
                render_target: Some(light_map.clone()),
                ..window::camera(view)
            });
            clear_background(Color::from_hex(0x46507d));
            lights.begin(view).add_as(&monsters, &lamp, 0.0).sprite(
                &lamp,
                0.0,
                window::mouse(view),
                Sprite::new().with_scale([2.5, 2.5]),
            );
            painter.paint(&mut lights, |()| {})?;
            list.sprite(
                &night,
                0.0,
                view.min,
                Sprite::new()
                    .with_scale(view.size() / light_map.texture.size())
                    .with_depth(f32::MIN),
            );
        }
        set_default_camera();
        clear_background(Color::from_hex(0x37703f));
        window::paint(&mut painter, &mut list, view)?;
        let screen = controls.screen();
        support::hud::key_bar(&font, hud.begin(screen), screen, "[point] outline  [N] night");
        window::paint(&mut painter, &mut hud, screen)?;
        if window::wants_to_quit() || flags.ticks.is_some_and(|ticks| frame >= ticks) {
            break;
        }
        next_frame().await;
    }
    flags.write_screenshot(window::screenshot)
}

fn main() {
    let flags = cli::or_exit(RunFlags::parse(USAGE, |_, _| Ok(false)));
    window::open("sward: materials", play(flags));
}
