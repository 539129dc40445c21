//! One draw list, kept over many frames of many fields, against a sort of plain structs and against a new list.

use crate::{dice::Dice, draw_list::instances};
use std::collections::BTreeMap;
use sward::{Command, Direction, Instance, Style, prelude::*};

/// A whole number of the engine's time units, and exact in binary.
const DT: f32 = 1.0 / 64.0;

table! { struct Dot { velocity: Vec2 } enum Look { Plain, Uneven, Fading, Huge, Hidden } }

#[derive(Clone, Copy, PartialEq)]
enum How {
    Sorted,
    Styled,
    Flat(f32),
    Grouped(f32),
    /// Grouped, with an effect that is told the row.
    GroupedAndStyled(f32),
}

/// By state, the variants.
fn clips() -> [Vec<Clip>; 5] {
    let [a, b] = [(); 2].map(|()| Texture::external(300, 300).unwrap());
    let clip = |texture, row: u32, size, seconds: &[f32]| {
        let frames =
            (0..).zip(seconds).map(|(x, &seconds)| Frame::new([x, row, size, size], seconds));
        Clip::new(texture, frames).unwrap()
    };
    [
        vec![clip(&a, 0, 2, &[4.0 * DT; 3])],
        vec![
            clip(&b, 1, 2, &[DT, 3.0 * DT, 2.0 * DT]).with_direction(Direction::PingPong),
            clip(&a, 2, 3, &[0.0123, 0.1, 0.0377]),
            clip(&a, 3, 2, &[2.0 * DT; 4]).with_repeat(2).with_blend(Blend::Additive),
        ],
        vec![clip(&b, 4, 2, &[1.0])],
        vec![clip(&a, 5, 2, &[1.0]), clip(&a, 6, 200, &[1.0])],
        vec![],
    ]
}

struct Layer {
    field: Field<Dot>,
    how: How,
    /// The tick at which each flash ends. All last eight.
    flashes: BTreeMap<Id<Dot>, u32>,
    previous: BTreeMap<Id<Dot>, Vec2>,
}

/// `wild` layers use everything. Speed is left alone after spawning, so that a frame follows from the age.
fn spawn(field: &mut Field<Dot>, dice: &mut Dice, wild: bool) {
    let mut sprite = Sprite::new()
        .with_tint([dice.below(256) as u8, 0, 0, 255])
        .with_phase(dice.below(40) as f32 * DT);
    let mut look = Look::Plain;
    if wild {
        look = Look::ALL[dice.below(5) as usize];
        sprite.variant = dice.below(3) as u16 * if dice.below(30) == 0 { 1 } else { 2 };
        sprite.speed = [1.0, 1.0, 0.5, 3.0, 0.0, -1.0][dice.below(6) as usize];
        sprite.scale.y = [1.0, 40.0, 0.01][(dice.below(60) as usize).saturating_sub(57)];
        sprite.rotation = dice.between(0.0, 1.0);
        sprite.depth = (dice.below(10) == 0).then(|| dice.between(-1e6, 1e6));
    }
    let at = dice.point(Vec2::splat(-200.0), Vec2::splat(200.0));
    let at = if dice.below(3) == 0 { at.round() } else { at };
    field.spawn(look, Body::at(at).with_sprite(sprite), Dot { velocity: dice.direction() });
}

impl Layer {
    fn tick(&mut self, dice: &mut Dice, tick: u32, wild: bool, liveliness: u32) {
        let field = &mut self.field;
        self.previous.clear();
        for _ in 0..dice.below(liveliness) {
            let rows = dice.below(field.len() as u32) as usize;
            let rows = rows..rows + [1, 1, 1, 70, 5000][dice.below(5) as usize];
            let one = field.query(rows.clone()).ids().next();
            match dice.below(7) {
                0 => spawn(field, dice, wild),
                1 => _ = field.select(one).despawn(),
                2 if wild => _ = field.select(one).switch(Look::ALL[dice.below(5) as usize]),
                3 if wild => self
                    .flashes
                    .extend(field.select(rows).flash(8.0 * DT).ids().map(|id| (id, tick + 8))),
                4 => _ = field.select(one).each(|_, row| row.sprite_mut().tint[1] ^= 1),
                _ => {
                    let rows = field.select(if dice.below(4) == 0 { 0..usize::MAX } else { rows });
                    rows.ids()
                        .zip(rows.positions())
                        .for_each(|(id, at)| _ = self.previous.entry(id).or_insert(at));
                    rows.integrate(Dot::velocity, 2.0);
                }
            }
        }
        field.step(DT);
        field.validate();
    }

    /// Each row that has a clip, in the layer's own order, with its depth and its reach.
    fn expected(
        &self,
        clips: &[Vec<Clip>; 5],
        tick: u32,
        alpha: f32,
    ) -> Vec<(f32, f32, Clip, Instance)> {
        let field = &self.field;
        let mut rows = Vec::new();
        for id in field.query(..).ids() {
            let (look, sprite, age) =
                (field.state(id).unwrap(), field.sprite(id).unwrap(), field.age(id).unwrap());
            let variants = &clips[look.index()];
            let Some(clip) = variants.get(usize::from(sprite.variant) % variants.len().max(1))
            else {
                continue;
            };
            let is_loop = clip.blend() == Blend::Alpha;
            let frame = clip.frames()[clip
                .frame_at(age * sprite.speed.max(0.0) + if is_loop { sprite.phase } else { 0.0 })];
            let at = field.position(id).unwrap();
            let mut instance = Instance::default();
            instance.position = self
                .previous
                .get(&id)
                .filter(|_| alpha < 1.0)
                .map_or(at, |&from| from + (at - from) * alpha);
            (instance.scale, instance.rotation, instance.tint) =
                (sprite.scale, sprite.rotation, sprite.tint);
            (instance.rect, instance.pivot) = (frame.rect.map(|side| side as u16), frame.pivot);
            instance.lean = match self.how {
                How::Styled => tick as f32,
                How::GroupedAndStyled(_) => id.row() as f32,
                _ => 0.0,
            };
            instance.flash = self
                .flashes
                .get(&id)
                .map_or(0.0, |&end| end.saturating_sub(tick) as f32 / 8.0 * 255.0)
                .round() as u8;
            if look == Look::Fading {
                instance.tint[3] =
                    ((age / DT / 4.0).min((30.0 - age / DT) / 8.0).min(1.0) * 255.0).round() as u8;
            }
            let material = clips.iter().flatten().position(|other| {
                (other.texture(), other.blend()) == (clip.texture(), clip.blend())
            });
            let (depth, order) = match self.how {
                How::Sorted | How::Styled => {
                    (sprite.depth.unwrap_or(-instance.position.y), (None, 0.0))
                }
                How::Flat(depth) => (depth, (None, -age)),
                How::Grouped(depth) | How::GroupedAndStyled(depth) => (depth, (material, -age)),
            };
            rows.push((
                order,
                (depth, frame.pivot.length() * sprite.scale.max_element(), clip.clone(), instance),
            ));
        }
        rows.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
        rows.into_iter().map(|row| row.1).collect()
    }
}

#[test]
fn a_kept_list_agrees_with_a_sort_of_everything() {
    let clips = clips();
    let mut list = DrawList::new();
    let mut drawn = 0;
    for (seed, fields, rows) in [
        (0, 1, 3000),
        (1, 1, 3000),
        (2, 2, 900),
        (3, 2, 900),
        (4, 5, 300),
        (5, 40, 30),
        (6, 1, 900),
        (7, 3, 700),
    ] {
        let mut dice = Dice(seed);
        let wild = seed % 4 != 0;
        let hows = [
            How::Sorted,
            How::Sorted,
            How::Styled,
            How::Flat(-20.0),
            How::Grouped(30.0),
            How::GroupedAndStyled(9.0),
        ];
        let mut layers: Vec<_> = (0..fields)
            .map(|_| {
                let mut field = Field::new(16.0);
                Look::ALL
                    .iter()
                    .for_each(|&look| _ = field.rules(look).clips(&clips[look.index()]));
                if wild {
                    field
                        .rules(Look::Fading)
                        .fade_out(8.0 * DT)
                        .after(30.0 * DT, Look::Plain)
                        .fade_in(4.0 * DT);
                }
                (0..rows).for_each(|_| spawn(&mut field, &mut dice, wild));
                let how = hows[if seed < 4 { 0 } else { dice.below(6) as usize }];
                Layer { field, how, flashes: BTreeMap::new(), previous: BTreeMap::new() }
            })
            .collect();
        let mut center = Vec2::ZERO;
        for tick in 1..=90 {
            let liveliness = [1, 2, 6][tick as usize / 6 % 3];
            layers.iter_mut().for_each(|layer| layer.tick(&mut dice, tick - 1, wild, liveliness));
            center += dice.direction() * [0.0, 0.0, 3.0][tick as usize / 8 % 3];
            match dice.below(30) {
                0 => layers.rotate_left(1),
                1 => layers[0].how = hows[dice.below(6) as usize],
                _ => {}
            }
            let (view, alpha) =
                (Bounds::centered(center, [300.0, 280.0]), [0.25, 1.0][dice.below(2) as usize]);
            let mut fresh = DrawList::<()>::new();
            list.begin(view).interpolate(alpha);
            fresh.begin(view).interpolate(alpha);
            let mut expected = Vec::new();
            for layer in &layers[usize::from(dice.below(20) == 0)..] {
                for list in [&mut list, &mut fresh] {
                    match layer.how {
                        How::Sorted => list.add(&layer.field),
                        How::Styled => {
                            list.add_with(&layer.field, |instance| instance.lean = tick as f32)
                        }
                        How::Flat(depth) => list.add_unsorted(&layer.field, depth),
                        How::Grouped(depth) => list.add_grouped(&layer.field, depth),
                        How::GroupedAndStyled(depth) => list.add_styled(
                            &layer.field,
                            Style::new()
                                .grouped(depth)
                                .with_effect(|id, sprite| sprite.lean = id.row() as f32),
                        ),
                    };
                }
                expected.extend(layer.expected(&clips, tick, alpha));
            }
            let mark = (tick / 4) as f32;
            list.mark(mark, ());
            if dice.below(15) == 0 {
                continue;
            }
            assert!(instances(&mut list) == instances(&mut fresh), "seed {seed}, tick {tick}");
            expected.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap());

            // A list may have more margin than it needs, so the expected are skipped where they can be done without.
            let mut expected = expected.into_iter();
            let is_optional =
                |row: &(f32, f32, Clip, Instance)| !view.expand(row.1).contains(row.3.position);
            let mut is_past_mark = false;
            for command in list.commands() {
                let Command::Batch(batch) = command else {
                    is_past_mark = true;
                    continue;
                };
                for instance in batch.instances {
                    let row = expected
                        .find(|row| {
                            row.3.position == instance.position && row.3.tint[0] == instance.tint[0]
                                || !is_optional(row)
                        })
                        .unwrap();
                    assert_eq!(*instance, row.3, "seed {seed}, tick {tick}");
                    assert_eq!(
                        (batch.texture, batch.blend, is_past_mark),
                        (row.2.texture(), row.2.blend(), row.0 < -mark)
                    );
                    drawn += 1;
                }
            }
            assert!(
                is_past_mark && expected.all(|row| is_optional(&row)),
                "seed {seed}, tick {tick}"
            );
        }
    }
    assert!(drawn > 400_000, "{drawn}");
}
