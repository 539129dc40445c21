//! What a `SpriteStore` sends, to a texture that is a plain `Vec`.

use crate::costs::{DT, Grass, SIDES, Tuft, meadow};
use crate::{clips::strip, draw_list::instances, medley::Medley};
use sward::{
    SpriteStore, StoredCommand, Style, Tile, TileLayer, Tileset, Upload, Wind, Work, prelude::*,
};

const EVERYWHERE: Bounds = Bounds { min: Vec2::MIN, max: Vec2::MAX };

struct Device {
    store: SpriteStore,
    width: usize,
    cells: Vec<[u8; 16]>,
    writes: usize,
}

/// A sprite as the shader finds it: its place, and the cells of its look.
type Stored = ([f32; 4], Vec<[u8; 16]>);

impl Device {
    fn new(most: [u32; 2]) -> Self {
        Self { store: SpriteStore::new(most, 256), width: 0, cells: Vec::new(), writes: 0 }
    }

    /// Every sprite in order, or `None` if they do not fit. It knows a little of the layout, as a shader does.
    fn draw(&mut self, list: &mut DrawList) -> Option<Vec<Stored>> {
        let Self { store, width, cells, writes } = self;
        *writes = 0;
        let commands = store.update(list, &mut |upload| match upload {
            Upload::Create { size } => {
                (*width, *cells) =
                    (size[0] as usize, vec![[0xAB; 16]; (size[0] * size[1]) as usize])
            }
            Upload::Write { rect, bytes } => {
                let [left, top, across, down] = rect.map(|side| side as usize);
                assert!(left + across <= *width && bytes.len() == 16 * across * down);
                for (line, new) in (top..).zip(bytes.as_chunks().0.chunks(across)) {
                    cells[line * *width + left..][..across].copy_from_slice(new);
                }
                *writes += 1;
            }
        })?;
        let mut sprites = Vec::new();
        for command in commands {
            let StoredCommand::Batch(batch) = command else { continue };
            for entry in batch.entries.map(|entry| entry as usize) {
                let [a, b, c, layer] = cells[entry / 4].as_chunks().0[entry % 4];
                let slot = u32::from_le_bytes([a, b, c, 0]) as usize;
                let uniforms =
                    &store.uniforms()[2 + 4 * (batch.layer as usize + usize::from(layer))..];
                let ([places, looks, _, stride], [alpha, x, y, _]) =
                    (uniforms[1].map(|value| value as usize), uniforms[2]);
                let place = [0, 1, 2, 3]
                    .map(|word| f32::from_le_bytes(cells[places + slot].as_chunks().0[word]));
                let drawn =
                    |to: f32, from: f32| if alpha < 1.0 { from + (to - from) * alpha } else { to };
                let place = [
                    drawn(place[0], place[2]) + x,
                    drawn(place[1], place[3]) + y,
                    place[2],
                    place[3],
                ];
                sprites.push((place, cells[looks + slot * stride..][..stride].to_vec()));
            }
        }
        Some(sprites)
    }

    fn bytes(&mut self, list: &mut DrawList) -> u64 {
        Work::measure(|| assert!(self.draw(list).is_some())).bytes_uploaded
    }
}

#[test]
fn a_texture_that_is_given_only_the_changes_holds_what_a_new_one_would() {
    let mut compared = 0;
    for seed in 0..4 {
        let (mut medley, mut list) = (Medley::new(seed), DrawList::new());
        let mut devices = [Device::new([64, 1 << 16]), Device::new([1024, 4096])];
        for frame in 0..70 {
            medley.advance();
            let (view, mut fresh) = (medley.view([256, 192]), DrawList::new());
            [&mut list, &mut fresh].into_iter().for_each(|list| medley.draw(list.begin(view)));
            list.mark(view.center().y, ());
            // Some frames are not drawn, and some go to another renderer.
            if frame % 11 == 10 {
                continue;
            }
            let found = devices[usize::from(frame % 23 == 22)].draw(&mut list).unwrap();
            let (expected, plain) =
                (Device::new([1024, 4096]).draw(&mut fresh).unwrap(), instances(&mut fresh));
            assert!(instances(&mut list) == plain, "seed {seed}, frame {frame}");
            assert!(found == expected, "seed {seed}, frame {frame}");
            assert!(
                found
                    .iter()
                    .map(|(place, _)| Vec2::new(place[0], place[1]))
                    .eq(plain.iter().map(|own| own.position))
            );
            compared += found.len();
        }
    }
    assert!(compared > 300_000, "{compared}");
}

#[test]
fn a_frame_in_which_only_time_passed_sends_nothing() {
    let (mut field, mut list, mut device) =
        (meadow(SIDES[0]), DrawList::new(), Device::new([1024, 4096]));
    let rules = field.rules(Grass::Idle).clip(strip(4, 0.1)).after(1e7, Despawn);
    rules.fade_in(1.0).fade_out(1.0).spin(1.0).scale_over_life([1.0, 2.0]);
    field.select(..).flash(5.0);
    let tileset = Tileset::from_grid(&Texture::external(32, 16).unwrap(), [16, 16]).unwrap();
    let mut water =
        TileLayer::new(&tileset.with_animation(0, [(0, 0.1), (1, 0.3)]).unwrap(), [16.0, 16.0]);
    (0..100).for_each(|x| water.set([x, 0], Tile::new(0)));
    for (frame, dt) in [DT, DT, 0.3, 1.0, 4000.0, 3e6, DT].into_iter().enumerate() {
        field.step(dt);
        let work = Work::measure(|| {
            let wind = Wind::new(0.5).at(field.time());
            list.begin(EVERYWHERE).interpolate(0.1 * frame as f32).add_tiles(&water, field.time());
            list.add_styled(&field, Style::new().in_wind(wind)).mark(frame as f32, ());
            assert_eq!(device.draw(&mut list).unwrap().len(), field.len() + 100);
        });
        assert_eq!(
            (work.bytes_uploaded == 0, work.sprites_filled + work.sprites_copied == 0),
            (frame > 0, frame > 0),
            "{work:?}"
        );
    }
}

#[test]
fn only_what_changed_is_sent() {
    let (mut field, mut list, mut device) =
        (meadow(SIDES[1]), DrawList::new(), Device::new([1024, 4096]));
    let (hero, all) = (strip(1, 1.0), field.len() as u64);
    let mut walkers = crate::costs::planted(0);
    walkers.spawn_many(
        Grass::Idle,
        (0..300).map(|index| ([0.0, index as f32 * 4.0 - 600.0], Tuft::default())),
    );
    field.track_changes();
    let snapshot = field.clone();
    let mut sent = |field: &Field<Tuft>, walkers: Option<&Field<Tuft>>, view: Bounds, y: f32| {
        list.begin(view).add(field).sprite(&hero, 0.0, [0.0, y], Sprite::new());
        walkers.into_iter().for_each(|walkers| _ = list.add(walkers));
        device.bytes(&mut list)
    };
    assert!((52 * all..53 * all).contains(&sent(&field, None, EVERYWHERE, 0.0)));

    // A loose sprite, a change of look, and a rollback of that change.
    assert_eq!(sent(&field, None, EVERYWHERE, 99.0), 16);
    field.select(500..501).each(|_, row| row.sprite_mut().tint[0] = 0);
    assert_eq!(sent(&field, None, EVERYWHERE, 99.0), 32);
    field.clone_from(&snapshot);
    assert_eq!(sent(&field, None, EVERYWHERE, 99.0), 32);

    // Zooming in and out again costs only the order, and so do rows that walk among the others.
    sent(&field, None, Bounds::centered([0.0, 0.0], [300.0; 2]), 99.0);
    assert!((3 * all..5 * all).contains(&sent(&field, None, EVERYWHERE, 99.0)));
    sent(&field, Some(&walkers), EVERYWHERE, 99.0);
    walkers.select(..).move_by([0.0, 9.0]);
    walkers.step(DT);
    assert!((300 * 16..5 * all).contains(&sent(&field, Some(&walkers), EVERYWHERE, 99.0)));
}

#[test]
fn a_view_that_keeps_moving_reuses_its_slots_and_sends_its_edge_in_few_writes() {
    let (field, mut list, mut device) =
        (meadow(SIDES[1]), DrawList::new(), Device::new([1024, 4096]));
    let mut layer = TileLayer::new(
        &Tileset::from_grid(&Texture::external(8, 8).unwrap(), [8, 8]).unwrap(),
        [8.0, 8.0],
    );
    (0..400 * 60).for_each(|index| layer.set([index % 400 - 200, index / 400 - 30], Tile::new(0)));
    let mut sizes = Vec::new();
    for step in 0..200 {
        list.begin(Bounds::centered([8.0 * step as f32 - 800.0, 0.0], [400.0; 2]))
            .add(&field)
            .add_tiles(&layer, 0.0);
        let bytes = device.bytes(&mut list);
        sizes.push(device.cells.len());
        // Each sprite has four bytes of the order, and one in fifty is new.
        assert!(step < 2 || bytes < 14 * list.len() as u64, "{bytes} at step {step}");
    }
    assert_eq!(sizes[0], sizes[199]);
}

#[test]
fn a_list_of_many_fields_is_flattened_and_one_that_is_too_large_is_refused() {
    let mut fields: Vec<_> = (0..300).map(|_| crate::costs::planted(0)).collect();
    for (index, field) in fields.iter_mut().enumerate() {
        field.spawn_many(
            Grass::Idle,
            (0..3).map(|y| ([index as f32, (y * 7 + index % 5) as f32], Tuft::default())),
        );
    }
    let (mut list, mut device) = (DrawList::new(), Device::new([64, 64]));
    for count in [48, 49, 300, 2, 60] {
        list.begin(EVERYWHERE);
        fields[..count].iter().for_each(|field| _ = list.add(field));
        let found = device.draw(&mut list).unwrap();
        assert!(
            found
                .iter()
                .map(|(place, _)| Vec2::new(place[0], place[1]))
                .eq(instances(&mut list).iter().map(|own| own.position))
        );
        assert_eq!(found.len(), 3 * count);
    }
    assert!(
        device.draw(list.begin(EVERYWHERE).add(&meadow(SIDES[0]))).is_none() && device.writes == 0
    );
    assert_eq!(device.draw(list.begin(EVERYWHERE).add(&fields[0])).unwrap().len(), 3);
}

#[test]
fn wind_leans_each_sprite_by_its_place_whichever_way_is_up() {
    let (field, wind) = (meadow(SIDES[0]), Wind::new(-0.6).with_gusts(120.0, 30.0));
    let view = Bounds::centered([0.0, 0.0], [200.0; 2]);
    for (mut list, down) in [(DrawList::<()>::new(), 1.0), (DrawList::with_y_up(), -1.0)] {
        let calm = list.begin(view).add(&field).len();
        let blown =
            instances(list.begin(view).add_styled(&field, Style::new().in_wind(wind.at(3.0))));
        assert!(blown.len() >= calm && blown.iter().any(|own| own.lean.abs() > 0.3));
        assert!(
            blown.iter().all(
                |own| own.lean == down * wind.at(3.0).lean(own.position * Vec2::new(1.0, down))
            )
        );
    }
    // The gusts repeat after six lengths, and are as exact after a month.
    let at = [17.0, 5.0];
    assert!((wind.at(1.0).lean(at) - wind.at(1.0 + 24.0 * 108_000.0).lean(at)).abs() < 0.01);
    for odd in [
        Wind::new(f32::NAN),
        wind.with_gusts(0.0, f32::NAN).at(f32::INFINITY),
        wind.with_gusts(1e-30, 1e30).at(1e300),
    ] {
        assert!([at, [1e9, -1e9]].iter().all(|&at| odd.lean(at).abs() <= 0.6), "{odd:?}");
    }
}
