use super::gpu::{Gpu, PLAIN};
use crate::reference::*;
use sward::{Hooks, Material, prelude::*};

#[test]
fn a_vertex_hook_that_leans_matches_leaning_on_the_cpu() {
    let mut gpu = Gpu::new();
    let wind = Material::new("wind").with_uniform("calm", [9.0; 4]).with_uniform("gust", [0.0; 4]);
    let lean = "fn vertex(own: Vertex) -> vec2f {
        return own.position + vec2f(gust.y * (own.origin.y - own.position.y), 0.0);
    }";
    gpu.renderer.compile(&wind, Hooks::new().with_vertex(lean)).unwrap();
    let mut field = field_of(&block(10, 60, RED), [[-50.0, 0.0], [40.0, 70.0]]);
    field.set_material(&wind);
    let mut list = DrawList::new();
    for (gust, shown_gust) in [(0.37, 0.37), (-0.61, -0.61), (0.9, -0.61)] {
        if gust != shown_gust {
            gpu.renderer.latch(&wind);
        }
        wind.set("gust", [0.0, gust, 0.0, 0.0]);
        let drawn = gpu.draw(list.begin(shown()).add(&field));
        list.begin(shown()).add_with(&field, |sprite| sprite.lean = shown_gust);
        assert_alike(&drawn, &painted(&mut list, shown()));
    }
}

#[test]
fn a_fragment_hook_reads_its_data_textures_and_padding() {
    let mut gpu = Gpu::new();
    let palette = Texture::new(2, 1, [RED, GREEN].concat()).unwrap();
    let teams = Material::new("teams")
        .with_texture("palette", &palette)
        .with_uniform("ink", [0.0, 0.0, 1.0, 1.0])
        .with_padding(2);
    let swap = "fn fragment(own: Fragment) -> vec4f {
        return select(ink, textureLoad(palette, vec2u(u32(own.data.z), 0u), 0), frame(own.texel).a > 0.5);
    }";
    gpu.renderer.compile(&teams, Hooks::new().with_fragment(swap)).unwrap();
    let clip = block(20, 30, [255; 4]).with_material(&teams);
    let (mut list, mut expected) = (DrawList::new(), DrawList::<()>::new());
    list.begin(shown());
    expected.begin(shown());
    for (team, x, color) in [(0, -40.0, RED), (1, 40.0, GREEN)] {
        list.sprite(&clip, 0.0, [x, 0.0], Sprite::new().with_data([7, 7, team]));
        expected.sprite(&block(24, 34, BLUE), 0.0, [x, 2.0], Sprite::new().with_depth(9.0));
        expected.sprite(&block(20, 30, color), 0.0, [x, 0.0], Sprite::new());
    }
    assert_eq!(gpu.draw(&mut list), painted(&mut expected, shown()));
}

#[test]
fn a_shader_that_does_not_compile_says_why_and_the_old_one_stays() {
    let (mut gpu, mut list, paint) = (Gpu::new(), DrawList::new(), Material::new("paint"));
    list.begin(shown()).sprite(&block(8, 8, RED).with_material(&paint), 0.0, [0.0, 4.0], Sprite::new());
    let error = gpu.prepare(&mut list, PLAIN).unwrap_err().to_string();
    assert!(error.contains("\"paint\"") && error.contains("not compiled"), "{error}");

    let gives = |color| Hooks::new().with_fragment(format!("fn fragment(own: Fragment) -> vec4f {{ return {color}; }}"));
    gpu.renderer.compile(&paint, gives("own.color.grba")).unwrap();
    let error = gpu.renderer.compile(&paint, gives("crimson")).unwrap_err().to_string();
    assert!(error.contains("\"paint\"") && error.contains("crimson"), "{error}");
    assert_eq!(gpu.draw(&mut list).get(128, 96), GREEN);
}
