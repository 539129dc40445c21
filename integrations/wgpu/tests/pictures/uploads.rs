use super::gpu::{Gpu, PLAIN};
use super::wgpu;
use crate::reference::*;
use sward::{Hooks, Material, prelude::*};

#[test]
fn only_what_changed_is_uploaded() {
    let (mut gpu, mut list) = (Gpu::new(), DrawList::new());
    let lawn = |count: u16| (0..count).map(|at| [f32::from(at % 200) - 100.0, f32::from(at / 200) - 50.0]);
    let mut sparks = field_of(&block(2, 2, RED), lawn(100));
    let mut grass = field_of(&block(1, 1, GREEN), lawn(20_000));
    let mut bytes_sent = |sparks: &Field<Thing>, grass: &Field<Thing>, mark: f32| {
        list.begin(shown()).add_unsorted(sparks, f32::MAX).add(grass).mark(mark, ());
        assert_eq!(gpu.draw(&mut list), painted(&mut list, shown()));
        gpu.view.uploaded_bytes()
    };
    assert!(bytes_sent(&sparks, &grass, 0.0) >= 20_100 * 52);
    assert_eq!(bytes_sent(&sparks, &grass, 20.0), 0);

    sparks.spawn(Stand::Still, [120.0, 80.0], Thing {});
    assert!((52..=1000).contains(&bytes_sent(&sparks, &grass, 20.0)));

    grass.select(Shape::circle([0.0, 0.0], 0.5)).each(|_, row| row.sprite_mut().tint = BLUE);
    assert_eq!(bytes_sent(&sparks, &grass, 20.0), 32);
}

#[test]
fn a_thousand_level_changes_leak_nothing() {
    let (mut gpu, mut list) = (Gpu::new(), DrawList::new());
    let mut counts = Vec::new();
    for level in 0..1000 {
        let mut field = field_of(&block(64, 64, RED), [[0.0, 0.0]]);
        if level % 100 == 50 {
            let material = Material::new("fog").with_texture("noise", block(4, 4, BLUE).texture());
            gpu.renderer.compile(&material, Hooks::new()).unwrap();
            field.set_material(&material);
        }
        gpu.prepare(list.begin(shown()).add(&field), PLAIN).unwrap();
        gpu.drawn(PLAIN, 1, wgpu::Color::BLACK, |pass| gpu.render(pass));
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let alive = gpu.device.get_internal_counters().hal;
        counts.push([&alive.texture_memory, &alive.texture_views, &alive.bind_groups, &alive.render_pipelines].map(|count| count.read()));
    }
    assert!(counts[10].iter().all(|&count| count > 0), "wgpu is not counting: {:?}", counts[10]);
    assert_eq!(counts[999], counts[10]);
}
