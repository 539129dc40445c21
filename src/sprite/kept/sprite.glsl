// Reads a kept sprite from an RGBA8 texture, in GLSL 100, as `play.rs` does. That language has no integers, so a word arrives as its
// four bytes, and all the arithmetic keeps within the 24 bits that a float holds exactly.

struct SwardSprite { vec2 position; vec2 scale; float rotation; float lean; vec2 pivot; vec4 rect; vec4 tint; vec4 flash_data; };

uniform sampler2D sward_cells;
uniform vec4 sward_uniforms[194];

vec4 sward_word(float cell, float word) {
    vec4 size = sward_uniforms[0];
    float line = floor(cell * size.z);
    vec2 at = vec2(cell - line * size.x + (word + 0.5) * 0.25, line + 0.5) * size.zw;
    return floor(texture2DLod(sward_cells, at, 0.0) * 255.0 + 0.5);
}

// The word at `index` in the cells from `cell` on.
vec4 sward_word_from(float cell, float index) {
    float skipped = floor(index * 0.25);
    return sward_word(cell + skipped, index - 4.0 * skipped);
}

float sward_count(vec4 word) { return dot(word.xyz, vec3(1.0, 256.0, 65536.0)); }

float sward_fraction(vec4 word) { return dot(word, vec4(1.0, 256.0, 65536.0, 16777216.0)) / 4294967296.0; }

vec2 sward_halves(vec4 word) { return word.xz + 256.0 * word.yw; }

float sward_float(vec4 word) {
    vec2 top = step(128.0, word.zw);
    word.zw -= 128.0 * top;
    float exponent = 2.0 * word.w + top.x;
    return (1.0 - 2.0 * top.y) * (1.0 + sward_count(word) / 8388608.0) * exp2(exponent - 127.0) * step(0.5, exponent);
}

vec2 sward_vector(float cell, float word) {
    return vec2(sward_float(sward_word(cell, word)), sward_float(sward_word(cell, word + 1.0)));
}

// The clock units from `now`, which is four digits of 16 bits, to the time in two words of a cell.
float sward_until(float cell, float word, vec4 now) {
    vec4 digits = vec4(sward_halves(sward_word(cell, word)), sward_halves(sward_word(cell, word + 1.0))) - now;
    return ((digits.w * 65536.0 + digits.z) * 65536.0 + digits.y) * 65536.0 + digits.x;
}

// The cycles that the rate at the start of a cell has covered, give or take whole ones. A byte times a digit is exact, and so is the
// fraction of that.
float sward_turned(float cell, vec4 now) {
    vec4 weights = vec4(1.0, 256.0, 65536.0, 16777216.0) / 4294967296.0;
    vec4 low = sward_word(cell, 0.0) * weights, high = sward_word(cell, 1.0) * weights;
    vec4 parts = fract(high * now.x) + fract(high * (now.y * 65536.0)) + fract(low * now.z) + fract(low * (now.w * 65536.0));
    return dot(fract(parts + low * ((now.x / 65536.0 + now.y) / 65536.0)), vec4(1.0));
}

// The cell of the picture that a look shows.
float sward_picture(float look, float table, vec4 now) {
    vec4 clip = sward_word(look, 2.0);
    float header = sward_count(clip);
    if (header == 0.0) return look + 1.0;
    header += table;
    if (clip.w > 0.0) {
        if (sward_until(look + 1.0, 2.0, now) <= 0.0) return table + sward_count(sward_word(header, 1.0));
    }
    // The last term is more than all the rounding, so that a frame which starts exactly now does show.
    float phase = fract(sward_turned(look + 1.0, now) + sward_fraction(sward_word(look, 3.0)) + 1.0 / 262144.0);
    float buckets = sward_count(sward_word(header, 0.0));
    float bucket = min(floor(phase * buckets), buckets - 1.0);
    float first = sward_count(sward_word_from(header + 1.0, 2.0 * bucket));
    float last = sward_fraction(sward_word_from(header + 1.0, 2.0 * bucket + 1.0));
    return table + first + float(phase * buckets - bucket > last);
}

void sward_age(float look, float rule, vec4 now, inout SwardSprite sprite) {
    vec2 fades = sward_vector(rule, 0.0), timer = sward_vector(look + 5.0, 0.0);
    float age = -sward_until(look + 4.0, 0.0, now);
    float left = clamp(sward_float(sward_word(look + 5.0, 2.0)) + sward_until(look + 4.0, 2.0, now) * timer.y, 0.0, timer.x);
    if (age < fades.x) sprite.tint.a = floor(sprite.tint.a * age / fades.x + 0.5);
    if (left < fades.y) sprite.tint.a = floor(sprite.tint.a * left / fades.y + 0.5);
    float turn = sward_turned(rule + 1.0, now) + sward_fraction(sward_word(look + 5.0, 3.0));
    sprite.rotation += (turn - floor(turn + 0.5)) * 6.2831853;

    vec2 last = vec2(sward_word(rule, 2.0).x, sward_word(rule, 3.0).x) - 1.0;
    vec2 place = clamp(1.0 - left / timer.x, 0.0, 1.0) * last;
    vec2 from = floor(place), to = min(from + 1.0, last);
    if (last.x >= 0.0) {
        vec4 factor = mix(sward_word_from(rule + 2.0, from.x), sward_word_from(rule + 2.0, to.x), place.x - from.x);
        sprite.tint = floor(sprite.tint * factor / 255.0 + 0.5);
    }
    if (last.y >= 0.0) {
        float before = sward_float(sward_word_from(rule + 4.0, from.y)), after = sward_float(sward_word_from(rule + 4.0, to.y));
        sprite.scale *= mix(before, after, place.y - from.y);
    }
}

float sward_wind(vec2 at, float frequency, vec4 wind) {
    at *= vec2(frequency, abs(frequency));
    vec3 turns = at.x * vec3(1.0, -0.23, 6.4) + at.y * vec3(0.5, 0.58, 4.9) + wind.xyz;
    vec3 swells = smoothstep(0.0, 1.0, 1.0 - 2.0 * abs(turns - floor(turns + 0.5)));
    float gust = swells.x * swells.y;
    return wind.w * (gust * gust * (0.73 + 0.32 * swells.z) - 0.05);
}

// The sprite of the entry that is `index` words after the start of `cell`, in a batch of this `layer`.
SwardSprite sward_sprite(float cell, float index, float layer) {
    vec4 entry = sward_word_from(cell, index);
    int first = 2 + 4 * int(layer + entry.w + 0.5);
    vec4 now = sward_uniforms[first], homes = sward_uniforms[first + 1];
    vec4 moment = sward_uniforms[first + 2], wind = sward_uniforms[first + 3];
    float down = sward_uniforms[1].x, slot = sward_count(entry);
    float place = homes.x + slot, look = homes.y + slot * homes.w;

    vec2 position = sward_vector(place, 0.0);
    if (moment.x < 1.0) {
        vec2 from = sward_vector(place, 2.0);
        position = from + (position - from) * moment.x;
    }
    float picture = sward_picture(look, homes.z, now);
    vec4 rect = vec4(sward_halves(sward_word(picture, 2.0)), sward_halves(sward_word(picture, 3.0)));
    SwardSprite sprite = SwardSprite(
        position + moment.yz, vec2(1.0, down), 0.0, 0.0, sward_vector(picture, 0.0), rect, sward_word(look, 0.0), sward_word(look, 1.0));

    if (homes.w > 2.0) {
        vec2 turn = sward_vector(look + 2.0, 2.0);
        sprite.scale = sward_vector(look + 2.0, 0.0);
        sprite.rotation = turn.x;
        sprite.lean = turn.y;
    }
    if (homes.w > 3.0) {
        float left = sward_until(look + 3.0, 0.0, now);
        if (left > 0.0) sprite.flash_data.x = max(sprite.flash_data.x, min(255.0 * left / sward_float(sward_word(look + 3.0, 2.0)), 255.0));
        float rule = sward_count(sward_word(look + 3.0, 3.0));
        if (rule > 0.0) sward_age(look, homes.z + rule, now, sprite);
    }
    if (wind.w != 0.0) sprite.lean += down * sward_wind(sprite.position * vec2(1.0, down), moment.w, wind);
    return sprite;
}
