//! Materials and their hooks.

use crate::probes::*;
use macroquad::prelude::*;
use sward::{Hooks, Material, prelude::*};

pub fn hooks_see_their_uniforms_textures_data_and_frame(painter: &mut Painter) {
    let texture = |color: [u8; 4]| Texture::new(1, 1, color).unwrap();
    let material = |green| {
        Material::new("probe")
            .with_uniform("unused", [9.0; 4])
            .with_uniform("shift", [0.0; 4])
            .with_texture("extra", &texture([0, green, 0, 255]))
            .with_padding(1)
    };
    let hooks = Hooks::new().with_vertex("vec2 vertex(Vertex own) { return own.position + shift.xy * own.corner + vec2(own.data.x, 0.0); }").with_fragment(
"vec4 fragment(Fragment own) { return own.color.a > 0.0 ? vec4(own.data.z / 255.0, texture2D(extra, vec2(0.5)).g, shift.z, 1.0) : frame(vec2(0.5)); }");
    let (materials, mut list) = ([material(60), material(120)], DrawList::new());
    list.begin(screen());
    for (material, y) in materials.iter().zip([20.0, 120.0]) {
        painter.compile(material, hooks.clone()).unwrap();
        material.set("shift", [30.0, 0.0, 1.0, 0.0]);
        list.sprite(
            &solid([200, 0, 0, 255]).with_material(material),
            0.0,
            [20.0, y],
            Sprite::new().with_scale([10.0, 10.0]).with_data([100, 0, 255]),
        );
    }
    // With its padding it is 30 wide, which the hook moves by 100 and stretches to 60.
    let found = on_screen(painter, &mut list, screen());
    let expected = [BEHIND, [200, 0, 0, 255], [255, 60, 255, 255], [200, 0, 0, 255], BEHIND];
    assert_eq!([108, 112, 140, 168, 172].map(|x| found.get(x, 25)), expected);
    assert_eq!(found.get(140, 125), [255, 120, 255, 255]);
}

pub fn a_bad_shader_gives_the_drivers_message_and_keeps_the_old_one(painter: &mut Painter) {
    let material = Material::new("typo");
    let (clip, mut list) = (solid([90, 0, 0, 255]).with_material(&material), DrawList::new());
    let error = painter
        .paint(list.begin(screen()).sprite(&clip, 0.0, [0.0, 0.0], Sprite::new()), |()| {})
        .unwrap_err();
    assert!(error.to_string().contains("\"typo\": this painter has not compiled it"), "{error}");
    painter
        .compile(
            &material,
            Hooks::new().with_fragment("vec4 fragment(Fragment own) { return own.color.grba; }"),
        )
        .unwrap();
    let error = painter
        .compile(
            &material,
            Hooks::new().with_fragment("vec4 fragment(Fragment own) { return colour; }"),
        )
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("\"typo\": in its fragment hook") && error.contains("colour"),
        "{error}"
    );
    assert_close(shown(painter, &clip, Sprite::new()), [0, 90, 0]);
}

/// `.ci/run` looks for the warning.
pub fn a_macroquad_material_is_not_used() {
    let vertex =
        "#version 100\nattribute vec3 position; void main() { gl_Position = vec4(position, 1.0); }";
    let source = ShaderSource::Glsl {
        vertex,
        fragment: "#version 100\nvoid main() { gl_FragColor = vec4(1.0); }",
    };
    let (mut painter, material) =
        (Painter::new(), load_material(source, MaterialParams::default()).unwrap());
    gl_use_material(&material);
    assert_close(shown(&mut painter, &solid([90, 0, 0, 255]), Sprite::new()), [90, 0, 0]);
    gl_use_default_material();
}
