// Reads a kept sprite from an Rgba32Uint texture, as `play.rs` does. A 64-bit value is a `vec2u`, with its low word first.

struct SwardSprite { position: vec2f, scale: vec2f, rotation: f32, lean: f32, pivot: vec2f, rect: vec4f, tint: vec4f, flash_data: vec4f }

fn sward_cell(cell: u32) -> vec4u {
    let width = u32(sward_uniforms[0].x);
    return textureLoad(sward_cells, vec2u(cell & (width - 1u), cell >> u32(sward_uniforms[1].y)), 0);
}

// The word at `index` in the cells from `cell` on.
fn sward_word(cell: u32, index: u32) -> u32 {
    return sward_cell(cell + index / 4u)[index % 4u];
}

fn sward_bytes(word: u32) -> vec4f {
    return vec4f((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u));
}

// The high word of a product.
fn sward_high(a: u32, b: u32) -> u32 {
    let parts = vec4u(a & 65535u, a & 65535u, a >> 16u, a >> 16u) * vec4u(b & 65535u, b >> 16u, b & 65535u, b >> 16u);
    let carry = (parts.x >> 16u) + (parts.y & 65535u) + (parts.z & 65535u);
    return parts.w + (parts.y >> 16u) + (parts.z >> 16u) + (carry >> 16u);
}

// The fraction of a cycle that `rate` has covered by `now`.
fn sward_turned(rate: vec2u, now: vec2u) -> u32 {
    return sward_high(rate.x, now.x) + rate.x * now.y + rate.y * now.x;
}

// The clock units from `now` to `time`, or zero if that has passed.
fn sward_until(time: vec2u, now: vec2u) -> f32 {
    let high = bitcast<i32>(time.y - now.y - u32(time.x < now.x));
    return select(f32(high) * 4294967296.0 + f32(time.x - now.x), 0.0, high < 0);
}

fn sward_picture(basic: vec4u, timing: vec4u, table: u32, now: vec2u) -> vec4u {
    if basic.z == 0u { return timing; }
    let address = table + (basic.z & 16777215u);
    let header = sward_cell(address);
    if basic.z > 16777215u && sward_until(timing.zw, now) == 0.0 { return sward_cell(table + header.y); }
    let phase = basic.w + sward_turned(timing.xy, now);
    let number = sward_high(phase, header.x);
    let two = sward_cell(address + 1u + number / 2u);
    let bucket = select(two.xy, two.zw, number % 2u == 1u);
    return sward_cell(table + bucket.x + u32(phase * header.x > bucket.y));
}

fn sward_aged(look: u32, rule: u32, now: vec2u, young: SwardSprite) -> SwardSprite {
    var sprite = young;
    let header = sward_cell(rule);
    let times = sward_cell(look + 4u);
    let words = sward_cell(look + 5u);
    let timer = bitcast<vec3f>(words.xyz);
    let fades = bitcast<vec2f>(header.xy);
    let age = sward_until(now, times.xy);
    let left = min(timer.z + sward_until(times.zw, now) * timer.y, timer.x);
    if age < fades.x { sprite.tint.a = floor(sprite.tint.a * age / fades.x + 0.5); }
    if left < fades.y { sprite.tint.a = floor(sprite.tint.a * left / fades.y + 0.5); }
    sprite.rotation += f32(bitcast<i32>(words.w + sward_turned(sward_cell(rule + 1u).xy, now))) * (6.2831853 / 4294967296.0);

    let last = max(header.zw, vec2u(1u)) - 1u;
    let place = saturate(1.0 - left / timer.x) * vec2f(last);
    let before = vec2u(place);
    let after = min(before + 1u, last);
    if header.z > 0u {
        let factor = mix(sward_bytes(sward_word(rule + 2u, before.x)), sward_bytes(sward_word(rule + 2u, after.x)), fract(place.x));
        sprite.tint = floor(sprite.tint * factor / 255.0 + 0.5);
    }
    if header.w > 0u {
        sprite.scale *= mix(bitcast<f32>(sward_word(rule + 4u, before.y)), bitcast<f32>(sward_word(rule + 4u, after.y)), fract(place.y));
    }
    return sprite;
}

fn sward_wind(position: vec2f, frequency: f32, wind: vec4f) -> f32 {
    let at = position * vec2f(frequency, abs(frequency));
    let turns = at.x * vec3f(1.0, -0.23, 6.4) + at.y * vec3f(0.5, 0.58, 4.9) + wind.xyz;
    let swells = smoothstep(vec3f(0.0), vec3f(1.0), 1.0 - 2.0 * abs(turns - floor(turns + 0.5)));
    let gust = swells.x * swells.y;
    return wind.w * (gust * gust * (0.73 + 0.32 * swells.z) - 0.05);
}

// The sprite of one of the entries of a batch of this `layer`.
fn sward_sprite(index: u32, layer: u32) -> SwardSprite {
    let entry = sward_word(0u, index);
    let first = 2u + 4u * (layer + (entry >> 24u));
    let digits = vec4u(sward_uniforms[first]);
    let now = digits.xz | (digits.yw << vec2u(16u));
    let homes = vec4u(sward_uniforms[first + 1u]);
    let moment = sward_uniforms[first + 2u];
    let wind = sward_uniforms[first + 3u];
    let down = sward_uniforms[1].x;
    let slot = entry & 16777215u;
    let look = homes.y + slot * homes.w;

    let place = bitcast<vec4f>(sward_cell(homes.x + slot));
    let position = select(place.xy, place.zw + (place.xy - place.zw) * moment.x, moment.x < 1.0) + moment.yz;
    let basic = sward_cell(look);
    let picture = sward_picture(basic, sward_cell(look + 1u), homes.z, now);
    let rect = vec4f((picture.zzww >> vec4u(0u, 16u, 0u, 16u)) & vec4u(65535u));
    var sprite = SwardSprite(position, vec2f(1.0, down), 0.0, 0.0, bitcast<vec2f>(picture.xy), rect, sward_bytes(basic.x), sward_bytes(basic.y));

    if homes.w > 2u {
        let pose = bitcast<vec4f>(sward_cell(look + 2u));
        sprite.scale = pose.xy;
        sprite.rotation = pose.z;
        sprite.lean = pose.w;
    }
    if homes.w > 3u {
        let flash = sward_cell(look + 3u);
        let left = sward_until(flash.xy, now);
        if left > 0.0 { sprite.flash_data.x = max(sprite.flash_data.x, min(255.0 * left / bitcast<f32>(flash.z), 255.0)); }
        if flash.w > 0u { sprite = sward_aged(look, homes.z + flash.w, now, sprite); }
    }
    if wind.w != 0.0 { sprite.lean += down * sward_wind(position * vec2f(1.0, down), moment.w, wind); }
    return sprite;
}
