//! A scene that uses all that a shader has to play, under random edits, for holding renderers to the CPU painter.
#![allow(dead_code, reason = "each test uses a part")]

use crate::support::dice::Dice;
use sward::{Attachment, Direction, Style, Tile, TileLayer, Tileset, Wind, prelude::*};

const DT: f32 = 1.0 / 60.0;
const MONTH: f32 = 30.0 * 86_400.0;
/// Of a frame, and of a tile.
const SIDE: u32 = 4;
const WORLD: Bounds = Bounds { min: Vec2::splat(-300.0), max: Vec2::splat(300.0) };

table! {
    #[derive(Clone)]
    pub struct Bit { velocity: Vec2, life: f32 }
    pub enum Phase { Even, Uneven, Once, Ageing, Hidden }
}

pub struct Medley {
    dice: Dice,
    /// The first are plain, the second turn and flash, and the third age too, and are a flat layer.
    fields: [Field<Bit>; 3],
    snapshot: [Field<Bit>; 3],
    tiles: TileLayer,
    loose: Clip,
    seconds: f64,
    frame: u32,
    center: Vec2,
    zoom: f32,
    alpha: f32,
}

/// Eight by three frames, each in two colours of its own, with a clear corner.
fn sheet(dice: &mut Dice) -> Texture {
    let colors: Vec<_> = (0..48).map(|_| [0; 3].map(|_| dice.below(256) as u8)).collect();
    let texel = |index: u32| {
        let (x, y) = (index % (8 * SIDE), index / (8 * SIDE));
        let [red, green, blue] = colors[(2 * (y / SIDE * 8 + x / SIDE) + y % SIDE / 2) as usize];
        [red, green, blue, if x % SIDE + y % SIDE == 0 { 0 } else { 255 }]
    };
    Texture::new(8 * SIDE, 3 * SIDE, (0..24 * SIDE * SIDE).flat_map(texel).collect::<Vec<_>>())
        .expect("the sizes fit")
}

fn clip(texture: &Texture, line: u32, seconds: &[f32]) -> Clip {
    let frame = |(x, &seconds)| Frame::new([x * SIDE, line * SIDE, SIDE, SIDE - x % 2], seconds);
    Clip::new(texture, (0..).zip(seconds).map(frame)).expect("the frames are inside")
}

/// Gives the fields new art, as a hot reload does.
fn dress(fields: &mut [Field<Bit>; 3], dice: &mut Dice) {
    let (own, other) = (sheet(dice), sheet(dice));
    for field in fields {
        field.rules(Phase::Even).clips([clip(&own, 0, &[2.0 * DT; 7]), clip(&own, 1, &[1.0])]);
        field.rules(Phase::Uneven).clips([
            clip(&own, 1, &[DT, 5.0 * DT, 2.0 * DT, 0.3]).with_direction(Direction::PingPong),
            clip(&other, 2, &[0.0123, 0.1, 0.0377, 7.0]),
            // Its first frame is too short for a shader.
            clip(&own, 2, &[0.0, 0.05, 0.07]),
        ]);
        field.rules(Phase::Once).clip(clip(&own, 2, &[3.0 * DT; 5]).with_repeat(2));
        field.rules(Phase::Ageing).clip(clip(&own, 0, &[0.1; 3])).after(Bit::life, Phase::Once);
    }
}

fn spawn(field: &mut Field<Bit>, kind: usize, dice: &mut Dice) {
    let mut sprite = Sprite::new()
        .with_variant(dice.below(6) as u16)
        .with_phase(dice.below(90) as f32 * DT - 0.5);
    sprite.speed = [1.0, 1.0, 0.5, 3.0, 0.0, 1.37][dice.below(6) as usize];
    sprite.tint[dice.below(3) as usize] = 150;
    if kind > 0 {
        sprite.scale = Vec2::new([3.0, -3.0][dice.below(2) as usize], 4.0);
        sprite.rotation = if dice.below(9) == 0 { dice.between(-3.0, 3.0) } else { 0.0 };
    }
    let bit = Bit { velocity: dice.direction().round() * 4.0, life: dice.between(0.2, 2.0) };
    let at = dice.point(WORLD.min, WORLD.max).round();
    field.spawn(Phase::ALL[dice.below(5) as usize], Body::at(at).with_sprite(sprite), bit);
}

impl Medley {
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice(seed);
        let mut fields = [(); 3].map(|()| Field::new(16.0));
        dress(&mut fields, &mut dice);
        let ageing = fields[2].rules(Phase::Ageing).fade_in(0.1).fade_out(0.3).spin(-2.0);
        ageing.scale_over_life([0.5, 1.5, 1.0]).tint_over_life([
            [255; 4],
            [255, 0, 90, 255],
            [9, 200, 255, 200],
        ]);
        for (kind, field) in fields.iter_mut().enumerate() {
            (0..[9000, 300, 300][kind]).for_each(|_| spawn(field, kind, &mut dice));
            field.track_changes();
        }
        let tileset = Tileset::from_grid(&sheet(&mut dice), [SIDE; 2]).expect("it has tiles");
        let tileset =
            tileset.with_animation(0, [(1, 0.05), (2, 0.2), (3, 0.1)]).expect("it has those");
        let mut tiles = TileLayer::new(&tileset, [16.0, 16.0])
            .with_scale(4.0)
            .with_parallax([0.5, 1.0], [0.0, 0.0]);
        (0..1600).for_each(|index| {
            tiles.set([index % 40 - 20, index / 40 - 20], Tile::new(dice.below(5)))
        });
        let (snapshot, loose) = (fields.clone(), clip(&sheet(&mut dice), 0, &[0.1; 4]));
        Self {
            dice,
            fields,
            snapshot,
            tiles,
            loose,
            seconds: 0.0,
            frame: 0,
            center: Vec2::ZERO,
            zoom: 1.0,
            alpha: 1.0,
        }
    }

    /// Goes on to the next frame. After the twentieth, a month passes.
    pub fn advance(&mut self) {
        let Self { dice, fields, .. } = self;
        self.frame += 1;
        let ticks = if self.frame == 20 { 1 } else { [0, 1, 1, 1, 4][dice.below(5) as usize] };
        for _ in 0..ticks {
            let dt = if self.frame == 20 { MONTH } else { DT };
            for (kind, field) in fields.iter_mut().enumerate() {
                (0..dice.below(6)).for_each(|_| edit(field, kind, dice));
                field.step(dt);
            }
            self.seconds += f64::from(dt);
        }
        match dice.below(16) {
            0 | 1 => self.snapshot.clone_from(fields),
            2 if self.frame < 20 || self.snapshot[0].time() > 1e6 => {
                fields.clone_from(&self.snapshot)
            }
            3 => dress(fields, dice),
            4 => self.zoom = [0.5, 1.0, 2.0][dice.below(3) as usize],
            5 => self.center = dice.point(WORLD.min / 2.0, WORLD.max / 2.0),
            6 => {
                self.tiles.set([0; 2].map(|_| dice.below(10) as i32 - 5), Tile::new(dice.below(24)))
            }
            _ => self.center += dice.direction() * 6.0,
        }
        self.center = (self.center / 4.0).round() * 4.0;
        self.alpha = [0.5, 1.0][dice.below(2) as usize];
    }

    /// What a picture of `size` pixels shows, with y pointing down.
    pub fn view(&self, size: [u32; 2]) -> Bounds {
        // Renderers may differ on an edge that runs through the centres of pixels, so none does.
        Bounds::centered(self.center + 0.2 / self.zoom, size.map(|side| side as f32 / self.zoom))
    }

    /// Adds it all to a list that has begun.
    pub fn draw<M>(&self, list: &mut DrawList<M>) {
        let wind = Wind::new(if self.frame % 16 < 8 { 0.7 } else { 0.0 })
            .with_gusts(90.0, 40.0)
            .at(self.seconds);
        let parts = [Attachment::new(&self.loose).with_offset([0.0, -3.0])];
        let [plain, turned, ageing] = &self.fields;
        list.interpolate(self.alpha).add_tiles(&self.tiles, self.seconds).add(plain);
        list.add_styled(
            turned,
            Style::new().in_wind(wind).with_attachments(&parts[..usize::from(self.frame % 9 == 8)]),
        );
        list.add_unsorted(ageing, f32::MIN).sprite(
            &self.loose,
            self.seconds,
            self.center,
            Sprite::new().with_scale([4.0, 4.0]),
        );
    }
}

fn edit(field: &mut Field<Bit>, kind: usize, dice: &mut Dice) {
    let first = dice.below(field.len() as u32) as usize;
    let rows = first..first + [1, 3, 70, 2000][dice.below(4) as usize];
    match dice.below(9) {
        0 => (0..dice.below(40)).for_each(|_| spawn(field, kind, dice)),
        1 => _ = field.select(first..first + 9).despawn(),
        2 => _ = field.select(first..first + 60).switch(Phase::ALL[dice.below(5) as usize]),
        3 => _ = field.select(first..first + 60).switch(Phase::Ageing),
        4 if kind > 0 => _ = field.select(rows).flash(0.25),
        5 if kind > 0 => _ = field.select(rows).lift_to(dice.below(4) as f32 * 8.0),
        6 => _ = field.select(rows).set_timer_rate([0.0, 0.5, 1.0, 2.0][dice.below(4) as usize]),
        7 => _ = field.select(rows).each(|_, row| row.sprite_mut().tint[1] ^= 128),
        _ => _ = field.select(rows).integrate(Bit::velocity, 1.0),
    }
}
