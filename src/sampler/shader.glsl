// Made by `texup export`. Samples a texture at twice its size, through a small network.
//
//   vec4 color = texup_sample(TEXUP_USE, uv, srgb);
//
// Bind the small texture as usual, with its mips and address modes. `srgb` says that its format or view is sRGB, so
// that fetches give linear light. The network works on stored values, so they are encoded again for it, and the result
// is linear light too. Pass false for any other format. Values are kept within 0 and 1.

@constants@

vec4 texup_stored(vec4 c, bool srgb) {
    vec3 curved = mix(c.rgb * 12.92, 1.055 * pow(abs(c.rgb), TEXUP_ALL(1.0 / 2.4).rgb) - 0.055, step(0.0031308, c.rgb));
    return srgb ? vec4(curved, c.a) : c;
}

vec4 texup_fetched(vec4 c, bool srgb) {
    vec3 light = mix(c.rgb / 12.92, pow(abs(c.rgb + 0.055) / 1.055, TEXUP_ALL(2.4).rgb), step(0.04045, c.rgb));
    return srgb ? vec4(light, c.a) : c;
}

vec4 texup_cubic(vec4 before, vec4 middle, vec4 next, vec4 after) {
    return (111.0 * middle + 29.0 * next - 9.0 * before - 3.0 * after) / 128.0;
}

#define TEXUP_AT(x, y) taps[((y) + TEXUP_HALO) * TEXUP_SIDE + (x) + TEXUP_HALO]
#define TEXUP_LAYER(result, outputs, source, inputs, start) \
    for (int o = 0; o < outputs; ++o) { \
        vec4 sum = start; \
        for (int k = 0; k < inputs; ++k) sum += TEXUP_WEIGHTS[weight + o * inputs + k] * source[k]; \
        if (TEXUP_PAPER) sum += TEXUP_WEIGHTS[weight + outputs * inputs + o]; \
        result[o] = sum; \
    } \
    weight += outputs * (inputs + (TEXUP_PAPER ? 1 : 0));

// Keeps a result from drawing halos or ripples. (x, y) is -1 or 1 each, and points to its quarter of the texel.
vec4 texup_limited(vec4 taps[TEXUP_SIDE * TEXUP_SIDE], int x, int y, vec4 base, vec4 change) {
    vec4 bend = abs(TEXUP_AT(1, 1) - TEXUP_AT(-1, 1) - TEXUP_AT(1, -1) + TEXUP_AT(-1, -1));
    for (int b = -1; b <= 1; ++b) {
        bend += abs(TEXUP_AT(b - 1, 0) - 2.0 * TEXUP_AT(b, 0) + TEXUP_AT(b + 1, 0));
        bend += abs(TEXUP_AT(0, b - 1) - 2.0 * TEXUP_AT(0, b) + TEXUP_AT(0, b + 1));
    }
    vec4 most = max(max(TEXUP_AT(0, 0), TEXUP_AT(x, 0)), max(TEXUP_AT(0, y), TEXUP_AT(x, y)));
    vec4 least = min(min(TEXUP_AT(0, 0), TEXUP_AT(x, 0)), min(TEXUP_AT(0, y), TEXUP_AT(x, y)));
    vec4 reach = min(max(0.5 * bend - 1.0 / 16384.0, 0.0), 2.0 * (most - least));
    vec4 low = base - reach, high = base + reach;
    vec4 top0 = TEXUP_AT(0, 0), top1 = TEXUP_ALL(-1e30), top2 = top1, bottom0 = top0, bottom1 = -top1, bottom2 = -top1;
    for (int ring = 1; ring <= 2; ++ring) {
        for (int i = 0; i < 9; ++i) {
            if (i == 4) continue;
            vec4 value = TEXUP_AT((i % 3 - 1) * ring, (i / 3 - 1) * ring);
            top2 = max(top2, min(top1, value));
            top1 = max(top1, min(top0, value));
            top0 = max(top0, value);
            bottom2 = min(bottom2, max(bottom1, value));
            bottom1 = min(bottom1, max(bottom0, value));
            bottom0 = min(bottom0, value);
        }
        low = max(low, 3.0 * bottom0 - 2.0 * bottom2);
        high = min(high, 3.0 * top0 - 2.0 * top2);
    }
    return min(high, max(low, base + change));
}

// The 2x2 texels that replace one, row by row.
void texup_patch(TEXUP_TEXTURE, vec2 texel, bool srgb, out vec4 quarters[4]) {
    vec2 size = texup_size(TEXUP_USE);
    vec4 taps[TEXUP_SIDE * TEXUP_SIDE];
    for (int t = 0; t < TEXUP_SIDE * TEXUP_SIDE; ++t) {
        vec2 offset = vec2(t % TEXUP_SIDE - TEXUP_HALO, t / TEXUP_SIDE - TEXUP_HALO);
        taps[t] = texup_stored(TEXUP_LEVEL((texel + offset + 0.5) / size, 0.0), srgb);
    }

    // A lane is a channel. The paper's form takes R, G and B together in lane x, and alpha as grey in lane w.
    vec4 features[TEXUP_INPUTS], mean = TEXUP_ALL(0.0);
    for (int f = 0; f < TEXUP_INPUTS; ++f) {
        int place = f % (TEXUP_WINDOW * TEXUP_WINDOW);
        features[f] = TEXUP_AT(place % TEXUP_WINDOW - TEXUP_WINDOW / 2, place / TEXUP_WINDOW - TEXUP_WINDOW / 2);
        if (TEXUP_PAPER) features[f].x = features[f][f / (TEXUP_WINDOW * TEXUP_WINDOW)];
        else mean += features[f] / float(TEXUP_INPUTS);
    }
    for (int g = 0; g < TEXUP_INPUTS; ++g) features[g] -= mean;

    int weight = 0;
    vec4 state[TEXUP_WIDTH], inner[TEXUP_WIDTH], change[12];
    { TEXUP_LAYER(state, TEXUP_WIDTH, features, TEXUP_INPUTS, TEXUP_ALL(0.0)) }
    for (int s = 0; s < TEXUP_WIDTH && !TEXUP_PAPER; ++s) state[s] = max(state[s], 0.0);
    for (int block = 0; block < TEXUP_BLOCKS; ++block) {
        { TEXUP_LAYER(inner, TEXUP_WIDTH, state, TEXUP_WIDTH, TEXUP_ALL(0.0)) }
        for (int n = 0; n < TEXUP_WIDTH; ++n) inner[n] = max(inner[n], 0.0);
        { TEXUP_LAYER(state, TEXUP_WIDTH, inner, TEXUP_WIDTH, state[o]) }
        for (int m = 0; m < TEXUP_WIDTH; ++m) state[m] = clamp(state[m], 0.0, TEXUP_PAPER ? 1.0 : 1e30);
    }
    { TEXUP_LAYER(change, TEXUP_OUTPUTS, state, TEXUP_WIDTH, TEXUP_ALL(0.0)) }

    for (int q = 0; q < 4; ++q) {
        int x = q % 2 * 2 - 1, y = q / 2 * 2 - 1;
        vec4 base = TEXUP_ALL(0.0), rows[4];
        if (TEXUP_BASE == 1) base = (9.0 * TEXUP_AT(0, 0) + 3.0 * (TEXUP_AT(x, 0) + TEXUP_AT(0, y)) + TEXUP_AT(x, y)) / 16.0;
        if (TEXUP_BASE == 2) {
            for (int r = -1; r <= 2; ++r) {
                rows[r + 1] = texup_cubic(TEXUP_AT(-x, r * y), TEXUP_AT(0, r * y), TEXUP_AT(x, r * y), TEXUP_AT(2 * x, r * y));
            }
            base = texup_cubic(rows[0], rows[1], rows[2], rows[3]);
        }
        if (TEXUP_PAPER) {
            base += vec4(change[q].x, change[q + 4].x, change[q + 8].x, (change[q].w + change[q + 4].w + change[q + 8].w) / 3.0);
        } else {
            base = texup_limited(taps, x, y, base, change[q]);
        }
        quarters[q] = texup_fetched(clamp(base, 0.0, 1.0), srgb);
    }
}

// One texel of the enlarged texture.
vec4 texup_texel(TEXUP_TEXTURE, ivec2 position, bool srgb) {
    vec4 quarters[4];
    texup_patch(TEXUP_USE, vec2(position >> 1), srgb, quarters);
    return quarters[(position.y & 1) * 2 + (position.x & 1)];
}

// `level` is the small texture's mip level, unclamped. From 0 up this is an ordinary fetch. At -1 and below it is
// bilinear between enlarged texels, which takes one to four patches. Between, it blends.
vec4 texup_sample_level(TEXUP_TEXTURE, vec2 uv, float level, bool srgb) {
    vec4 ordinary = TEXUP_LEVEL(uv, max(level, 0.0));
    if (level >= 0.0) return ordinary;
    vec2 position = uv * texup_size(TEXUP_USE) * 2.0 - 0.5;
    ivec2 first = ivec2(floor(position)) >> 1, last = (ivec2(floor(position)) + 1) >> 1;
    vec4 sharp = TEXUP_ALL(0.0);
    for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) {
            vec4 quarters[4];
            texup_patch(TEXUP_USE, vec2(x, y), srgb, quarters);
            for (int q = 0; q < 4; ++q) {
                vec2 share = max(1.0 - abs(vec2(2 * x + q % 2, 2 * y + q / 2) - position), 0.0);
                sharp += share.x * share.y * quarters[q];
            }
        }
    }
    return mix(ordinary, sharp, min(-level, 1.0));
}

// For fragment shaders. Define TEXUP_NO_DERIVATIVES in other stages.
#ifndef TEXUP_NO_DERIVATIVES
vec4 texup_sample(TEXUP_TEXTURE, vec2 uv, bool srgb) {
    vec2 texels = uv * texup_size(TEXUP_USE);
    vec2 across = dFdx(texels), down = dFdy(texels);
    float level = 0.5 * log2(max(max(dot(across, across), dot(down, down)), 1e-8));
    vec4 ordinary = TEXUP_FILTERED(uv);  // with the sampler's own anisotropy
    if (level >= 0.0) return ordinary;
    return texup_sample_level(TEXUP_USE, uv, level, srgb);
}
#endif
