//! Heights, looks over life, attachments, bars and hidden rows, in a kept list, against a naive model.

use crate::{dice::Dice, draw_list::instances};
use std::collections::BTreeMap;
use sward::{Attachment, Bars, Instance, Style, Work, prelude::*};

/// A whole number of the engine's time units, and exact in binary.
const DT: f32 = 1.0 / 64.0;
const SPIN: f32 = -7.0;

table! {
    struct Imp { life: f32, health: f32, hat: Option<u8>, hop: f32 }
    enum Mood { Calm, Burning, Gone }
    tags Mark { Seen }
}

struct Art {
    body: Clip,
    cape: Clip,
    hats: [Clip; 2],
}

fn art() -> Art {
    let texture = Texture::external(200, 200).unwrap();
    let clip = |row: u32, side: u32| {
        Clip::new(&texture, [0, 1].map(|x| Frame::new([x, row, side, side], 4.0 * DT))).unwrap()
    };
    Art { body: clip(0, 6), cape: clip(1, 8), hats: [clip(2, 4), clip(3, 40)] }
}

fn spawn(imps: &mut Field<Imp>, dice: &mut Dice) {
    let imp = Imp {
        life: (8 + dice.below(40)) as f32 * DT,
        health: [dice.between(-2.0, 12.0), f32::NAN][usize::from(dice.below(20) == 0)],
        hat: [None, Some(0), Some(1), Some(2)][dice.below(4) as usize],
        hop: dice.between(-40.0, 150.0),
    };
    let sprite = Sprite::new()
        .with_tint([200, 255, 100, 255])
        .with_scale([[1.0, -1.5][dice.below(2) as usize], 1.0]);
    // Whole numbers give many rows one depth.
    let at = dice.point(Vec2::splat(-200.0), Vec2::splat(200.0)).round();
    imps.spawn(Mood::ALL[dice.below(3) as usize], Body::at(at).with_sprite(sprite), imp);
}

fn showing(mut instance: Instance, clip: &Clip, age: f32, offset: Vec2) -> Instance {
    let frame = clip.frames()[clip.frame_at(age)];
    (instance.rect, instance.pivot) = (frame.rect.map(|side| side as u16), frame.pivot - offset);
    instance
}

/// The sprite of a row that stands at this `height`.
fn body_of(imps: &Field<Imp>, art: &Art, id: Id<Imp>, height: f32, down: f32) -> Instance {
    let (sprite, age, mut body) =
        (imps.sprite(id).unwrap(), imps.age(id).unwrap(), Instance::default());
    body.position = imps.position(id).unwrap() - Vec2::Y * height * down;
    (body.scale, body.tint) = (sprite.scale * Vec2::new(1.0, down), sprite.tint);
    if imps.state(id) == Some(Mood::Burning) {
        let lived = age / imps.get(id).unwrap().life;
        body.scale *= if lived < 0.5 { 0.5 + 19.0 * lived } else { 20.0 - 20.0 * lived };
        body.rotation = SPIN * age;
        body.tint =
            [200.0, 255.0 * (1.0 - lived), 100.0 * lived, 255.0].map(|value| value.round() as u8);
    }
    showing(body, &art.body, age, Vec2::ZERO)
}

fn is_like(a: &Instance, b: &Instance) -> bool {
    a.rect == b.rect
        && a.corners().iter().zip(b.corners()).all(|(a, b)| a.distance(b) < 0.01)
        && a.tint.iter().zip(b.tint).all(|(a, b)| a.abs_diff(b) <= 1)
}

/// `found` is `expected`, in that order, less some that are out of view. It gives how many were needed.
#[track_caller]
fn assert_shows(found: &[Instance], expected: &[Instance], view: Bounds) -> usize {
    let (mut found, mut needed) = (found.iter().peekable(), 0);
    for own in expected {
        let is_needed = own.corners().iter().any(|&corner| view.contains(corner));
        let is_found = found.next_if(|found| is_like(found, own)).is_some();
        assert!(is_found || !is_needed, "{own:?} is missing, before {:?}", found.peek());
        needed += usize::from(is_needed);
    }
    assert_eq!(found.next(), None);
    needed
}

#[test]
fn every_option_agrees_with_a_naive_model() {
    let art = art();
    let offset = Vec2::new(2.0, -20.0);
    let parts = [
        Attachment::chosen(Imp::hat, &art.hats).with_offset(offset),
        Attachment::new(&art.cape).behind(),
    ];
    let area = Bounds::new([-30.0, -9.0], [10.0, -7.0]);
    let bars = Bars::new(area)
        .with_colors([[0, 0, 0, 255], [100, 0, 0, 255], [200, 0, 0, 255]])
        .with_background([1, 2, 3, 255]);
    let mut needed = 0;
    for seed in 0..8 {
        let (mut dice, mut imps, down) =
            (Dice(seed), Field::<Imp>::new(16.0), [1.0, -1.0][seed as usize % 2]);
        imps.rules(Mood::Calm).clip(&art.body);
        let burning =
            imps.rules(Mood::Burning).clip(&art.body).after(Imp::life, Mood::Calm).spin(SPIN);
        burning
            .scale_over_life([0.5, 10.0, 0.0])
            .tint_over_life([[255, 255, 0, 255], [255, 0, 255, 255]]);
        (0..600).for_each(|_| spawn(&mut imps, &mut dice));
        // With few that burn, the lists are patched. With many they are rebuilt.
        imps.select(if seed < 4 { 30..600 } else { 0..0 })
            .in_state(Mood::Burning)
            .switch(Mood::Calm);
        imps.track_changes();
        let mut lists = [(); 2]
            .map(|()| if down > 0.0 { DrawList::<()>::new() } else { DrawList::with_y_up() });
        let (mut center, mut snapshot) = (Vec2::ZERO, (imps.clone(), BTreeMap::new()));
        for tick in 0..60 {
            let mut before: BTreeMap<_, _> =
                imps.query(..).ids().map(|id| (id, imps.sprite(id).unwrap().height)).collect();
            for _ in 0..dice.below(5) {
                let first = dice.below(600) as usize;
                let rows = first..first + [1, 1, 9, 300][dice.below(4) as usize];
                match dice.below(7) {
                    0 => spawn(&mut imps, &mut dice),
                    1 => _ = imps.select(first..first + 1).despawn(),
                    2 => _ = imps.select(first..first + 2).switch(Mood::Burning),
                    3 => _ = imps.select(rows).tag(Mark::Seen, 20.0 * DT),
                    4 => _ = imps.select(rows).lift_to(0.0),
                    _ => _ = imps.select(rows).lift_to(Imp::hop),
                }
            }
            imps.step(DT);
            match dice.below(12) {
                0 => snapshot = (imps.clone(), before.clone()),
                1 => {
                    imps.clone_from(&snapshot.0);
                    before.clone_from(&snapshot.1);
                }
                _ => {}
            }
            imps.validate();
            center += dice.direction() * 2.0;
            let (view, alpha) =
                (Bounds::centered(center, [200.0, 150.0]), [0.25, 1.0][dice.below(2) as usize]);
            let height = |id| {
                let now = imps.sprite(id).unwrap().height;
                // A row that is new in this tick was spawned on the ground.
                let then = before.get(&id).copied().unwrap_or(0.0);
                then + (now - then) * alpha
            };
            let mut ids: Vec<_> = imps.query([Mood::Calm, Mood::Burning]).ids().collect();
            ids.sort_by_key(|&id| ((imps.position(id).unwrap().y * down) as i32, id.row()));
            let seen: Vec<_> = imps.query(Mark::Seen).ids().collect();

            let (hides, has_parts, is_grounded) = (tick / 20 == 1, tick % 10 < 7, tick % 15 > 12);
            let style = Style::new().with_attachments(if has_parts { &parts } else { &[] });
            let style = if is_grounded { style.on_the_ground() } else { style };
            let style = if hides { style.except(Mark::Seen) } else { style.only(Mark::Seen) };
            let found = instances(lists[0].begin(view).interpolate(alpha).add_styled(&imps, style));
            let mut expected = Vec::new();
            for &id in ids.iter().filter(|id| seen.contains(id) != hides) {
                let (body, age) = (
                    body_of(&imps, &art, id, if is_grounded { 0.0 } else { height(id) }, down),
                    imps.age(id).unwrap(),
                );
                let hat = imps.get(id).unwrap().hat.and_then(|hat| art.hats.get(usize::from(hat)));
                expected.extend(has_parts.then(|| showing(body, &art.cape, age, Vec2::ZERO)));
                expected.push(body);
                expected
                    .extend(hat.filter(|_| has_parts).map(|hat| showing(body, hat, age, offset)));
            }
            needed += assert_shows(&found, &expected, view);

            // The newest bars are on top, and all are over the backgrounds.
            let found = instances(lists[1].begin(view).interpolate(alpha).add_bars(
                &imps,
                Mark::Seen,
                Imp::health,
                10.0,
                bars,
            ));
            ids.retain(|id| seen.contains(id));
            ids.sort_by_key(|&id| (-(imps.age(id).unwrap() / DT) as i32, id.row()));
            let bar = |id, share: f32, tint| {
                let mut bar = Instance::default();
                bar.position = imps.position(id).unwrap()
                    + (area.min - Vec2::Y * height(id)) * Vec2::new(1.0, down);
                (bar.scale, bar.rect, bar.tint) =
                    (area.size() * Vec2::new(share, down), [0, 0, 1, 1], tint);
                bar
            };
            let backs = ids.iter().map(|&id| bar(id, 1.0, [1, 2, 3, 255]));
            let fills = ids.iter().map(|&id| {
                let health = *imps.get(id).unwrap().health;
                let share = if health.is_nan() { 0.0 } else { (health / 10.0).clamp(0.0, 1.0) };
                bar(id, share, [(200.0 * share) as u8, 0, 0, 255])
            });
            needed += assert_shows(&found, &backs.chain(fills).collect::<Vec<_>>(), view);
            assert!(lists[1].commands().count() <= 1);
        }
    }
    assert!(needed > 20_000, "{needed}");
}

#[test]
fn each_hat_stays_with_its_body_among_other_fields() {
    let (art, mut imps, mut list) = (art(), Field::<Imp>::new(16.0), DrawList::<()>::new());
    imps.rules(Mood::Calm).clip(&art.body);
    let parts = [Attachment::new(&art.hats[0])];
    for rows in [2, 500] {
        imps.clear();
        imps.spawn_many(
            Mood::Calm,
            (0..rows).map(|row| ([row as f32, (row / 2) as f32], Imp::default())),
        );
        list.begin(Bounds::centered([0.0, 0.0], [2000.0; 2]));
        list.add_styled(&imps, Style::new().with_attachments(&parts))
            .add_styled(&imps, Style::new().with_clip(&art.cape));
        let kinds: Vec<_> = instances(&mut list).iter().map(|sprite| sprite.rect[1]).collect();
        assert_eq!(kinds, [0, 2, 0, 2, 1, 1].repeat(rows / 2));
    }
}

#[test]
fn showing_a_few_rows_fills_only_those() {
    let (art, mut imps, mut list) = (art(), Field::<Imp>::new(16.0), DrawList::<()>::new());
    imps.rules(Mood::Calm).clip(&art.body);
    imps.spawn_many(Mood::Calm, (0..5000).map(|row| ([0.0, row as f32 / 9.0], Imp::default())));
    let mut draw = |imps: &Field<Imp>| {
        let view = Bounds::centered([0.0, 0.0], [2000.0; 2]);
        let work =
            Work::measure(|| _ = list.begin(view).add_styled(imps, Style::new().only(Mark::Seen)));
        (list.len(), work.sprites_filled)
    };
    imps.select(..4000).tag(Mark::Seen, 99.0);
    let filled = [draw(&imps), draw(&imps), draw(&imps)];
    assert_eq!(filled[2], (4000, 0));
    imps.select(4000..4007).tag(Mark::Seen, 99.0);
    assert_eq!(draw(&imps), (4007, 7));
}

#[test]
fn odd_heights_and_rules_are_harmless() {
    let (art, mut imps, mut list) = (art(), Field::<Imp>::new(16.0), DrawList::<()>::new());
    let rules = imps.rules(Mood::Calm).clip(&art.body).spin(f32::NAN);
    rules.scale_over_life([f32::INFINITY, 3.0]).tint_over_life([[9; 4]]).tint_over_life([]);
    imps.spawn(Mood::Calm, [1.0, 2.0], Imp::default());
    for height in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0] {
        imps.select(..).lift_to(height);
        imps.step(DT);
        imps.validate();
        let [sprite] = instances(
            list.begin(Bounds::centered([0.0, 0.0], [99.0; 2])).interpolate(0.5).add(&imps),
        )[..] else {
            panic!("{height}")
        };
        assert_eq!(
            (sprite.position, sprite.scale, sprite.rotation, sprite.tint),
            (Vec2::new(1.0, 2.0), Vec2::ONE, 0.0, [255; 4])
        );
    }
}

#[test]
fn a_single_sprite_has_a_height_too() {
    let (art, mut list) = (art(), DrawList::<()>::new());
    list.begin(Bounds::new([0.0, 0.0], [99.0, 99.0]));
    list.sprite(&art.body, 0.0, [5.0, 500.0], Sprite::new().with_height(490.0)).sprite(
        &art.body,
        0.0,
        [5.0, 50.0],
        Sprite::new(),
    );
    assert_eq!(
        instances(&mut list).iter().map(|sprite| sprite.position.y).collect::<Vec<_>>(),
        [50.0, 10.0]
    );
}
