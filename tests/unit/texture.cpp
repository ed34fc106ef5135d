#include "catch.hpp"

#include "oracle.hpp"
#include "texture/cube.hpp"
#include "texture/naming.hpp"
#include "texture/upscaler.hpp"

using namespace texup;

namespace {

Image in_tiles(const Pipeline& pipeline, int side) {
    Image result(pipeline.layout());
    for (const Rect& tile : tiles_of(result.whole(), side)) store(pipeline.tile(tile), result, tile.x, tile.y);
    return result;
}

// Repeats the texel that lies 24 to the right and 24 below, so a halo that is short or misplaced shows.
Enlarger far_reaching_enlarger(float blue_gain) {
    return {.scale = 3, .halo = 24, .enlarge = [=](const Tile& tile) {
                Planes result;
                for (const Plane& plane : tile.planes) {
                    Plane& out = result.emplace_back(3 * (plane.width() - 48), 3 * (plane.height() - 48));
                    for (const Rect& at : tiles_of({0, 0, out.width(), out.height()}, 1))
                        out.at(at.x, at.y) = plane.at(at.x / 3 + 48, at.y / 3 + 48);
                }
                for (float& value : result[2].values()) value *= blue_gain;
                return result;
            }};
}

}  // namespace

TEST_CASE("an enlarger of any scale and halo gets wrapping, alpha and normals from the stages") {
    Random random(8);
    const bool is_normal = GENERATE(false, true);
    Image image(Layout{37, 29, 4, Depth::f32, 3, true});
    Planes source = oracle::noise(37, 29, 4, random);
    for (float& alpha : source[3].values()) alpha = alpha < 0.3F ? 0 : 1;
    for (size_t i = 0; i < source[0].size(); ++i) {
        // Hidden texels are magenta.
        const bool hidden = source[3][i] == 0;
        for (size_t c = 0; c < 3; ++c) source[c][i] = is_normal ? (c == 2 ? 1.0F : 0.5F) : hidden ? c != 1 : 0.25F;
    }
    store(source, image, 0, 0);
    Treatment treatment;
    treatment.alpha = is_normal ? AlphaUse::data : AlphaUse::coverage;
    treatment.spreads = !is_normal;
    if (is_normal) treatment.normal_length = NormalLength{1, 2, -1, {}};
    const Pipeline pipeline(
        [&](Rect cell, Rect rect) {
            return load(image, cell, rect, {Edge::wrap, Edge::wrap});
        },
        with_stages(stages_of(treatment, image, image),
                    by_enlarger(far_reaching_enlarger(is_normal ? 0.8F : 1), image.size(), 3)),
        image.resized(111, 87));
    const Image result = in_tiles(pipeline, 40);
    const Planes planes = load(result, result.whole());
    int wrong = 0;
    for (const Rect& at : tiles_of(result.whole(), 1)) {
        const float alpha = source[3].at((at.x / 3 + 24) % 37, (at.y / 3 + 24) % 29);
        wrong += planes[3].at(at.x, at.y) != alpha;
        wrong += alpha > 0 && planes[2].at(at.x, at.y) != Approx(is_normal ? 1 : 0.25).margin(1e-4);
    }
    CHECK(wrong == 0);
}

TEST_CASE("edge modes address the texels that a GPU's do") {
    const auto row = [](Edge edge) {
        std::vector<int> indices;
        for (int i = -4; i < 7; ++i) indices.push_back(address(i, 3, edge));
        return indices;
    };
    CHECK(row(Edge::mirror) == std::vector{2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0});
    CHECK(row(Edge::wrap) == std::vector{2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0});
    CHECK(row(Edge::clamp) == std::vector{0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2});
}

TEST_CASE("a texel does not depend on the tile that it is computed in") {
    Random random(5);
    for (int trial = 0; trial < 30; ++trial) {
        Image image(
            Layout{1 + random.below(30), 1 + random.below(30), 4, trial % 2 == 0 ? Depth::u8 : Depth::f32, 3, true});
        Planes planes = oracle::noise(image.width, image.height, 4, random);
        for (float& alpha : planes[3].values()) alpha = alpha < 0.9F ? 0 : alpha;
        planes[0][0] = 50;
        store(planes, image, 0, 0);
        Settings settings;
        settings.model = named_model(trial % 2 == 0 ? "sharp" : "faithful");
        settings.sizing.scale = std::array{1.5, 2.0, 3.0, 4.0, 8.0}[random.below(5)];
        settings.kind = static_cast<Kind>(random.below(3));
        settings.edge_x = static_cast<Edge>(random.below(3));
        settings.alpha = AlphaUse::coverage;
        if (trial % 3 == 0) settings.filter = static_cast<Filter>(random.below(4));
        const Pipeline pipeline =
            upscaler(image, choose_treatment(image, {}, settings, settings.sizing.of(image.size())));
        const Image whole = in_tiles(pipeline, 1000), pieces = in_tiles(pipeline, 5 + random.below(30));
        CAPTURE(trial);
        CHECK((whole.bytes == pieces.bytes));
    }
}

TEST_CASE("names give the role of a map") {
    const std::vector<std::pair<Role, std::vector<const char*>>> cases{
        {Role::normal,
         {"rock_nor_gl_1k.jpg", "Bricks037_1K-JPG_NormalGL.jpg", "BRICK_NORMALDX.PNG", "Gun_Normal_OpenGL.png",
          "Gun_Normal_DirectX.1001.png", "T_Rock_N.tga", "rockNormalMap.png", "wall_normal_2x.png", "normal.png",
          "wall-nrm.dds"}},
        {Role::data,
         {"rock_ao_1k.jpg", "A_1K-JPG_AmbientOcclusion.jpg", "x_Metalness.png", "x_ROUGHNESS.exr",
          "rock_rough_4k.png"}},
        {Role::packed, {"rock_arm_2k.jpg", "T_Rock_ORM.png", "Gun_MaskMap.png"}},
        {Role::height, {"rock_disp_1k.png", "Gun_Height.exr", "terrain_heightmap.png"}},
        {Role::color,
         {"rock_diff_1k.jpg", "Gun_Base_Color.png", "Helmet_baseColor.png", "T_Rock_BC.png", "normal_wall_albedo.png"}},
        {Role::labels, {"Gun_ID.png", "gun_color_id.png"}},
        {Role::unknown,
         {"abnormal_wall.png", "wall_abnormal.png", "metal_plate.png", "farm.png", "grid.png", "2k.png", ".png"}}};
    for (const auto& [role, files] : cases) {
        for (const char* name : files) {
            CAPTURE(name);
            CHECK(role_in_name(name).role == role);
        }
    }
    CHECK(udim_suffix("t.1001") == ".1001");
    CHECK(udim_suffix("t_1012") == "_1012");
    CHECK(udim_suffix("wall_1024").empty());
    CHECK(udim_suffix("wall.200").empty());
}

TEST_CASE("a cube face's border continues its picture") {
    // Each texel holds its own position on the cube, by Direct3D's table of faces.
    constexpr int side = 32;
    std::array<Image, 6> faces;
    std::array<const Image*, 6> pointers{};
    for (size_t face = 0; face < 6; ++face) {
        faces[face] = Image(Layout{side, side, 3, Depth::f32});
        pointers[face] = &faces[face];
        Planes planes(3, Plane(side, side));
        for (const Rect& at : tiles_of(faces[face].whole(), 1)) {
            const auto u = static_cast<float>(2 * at.x + 1 - side), v = static_cast<float>(2 * at.y + 1 - side);
            const std::array<std::array<float, 3>, 6> positions{
                {{side, -v, -u}, {-side, -v, u}, {u, side, v}, {u, -side, -v}, {u, -v, side}, {-u, -v, -side}}};
            for (size_t c = 0; c < 3; ++c) planes[c].at(at.x, at.y) = positions[face][c];
        }
        store(planes, faces[face], 0, 0);
    }
    for (int face = 0; face < 6; ++face) {
        constexpr int border = 4, padded = side + 2 * border;
        const Planes planes =
            load_face(faces[face], cube_borders(pointers, face), {-border, -border, padded, padded}, {});
        const auto walked = [&](int x, int y, int u, int v) {
            return std::accumulate(planes.begin(), planes.end(), 0.0F, [&](float sum, const Plane& plane) {
                return sum + std::abs(plane.at(x, y) - plane.at(u, v));
            });
        };
        int wrong = 0;
        for (const Rect& at : tiles_of({border, 0, side, padded - 1}, 1)) {
            wrong += walked(at.x, at.y, at.x, at.y + 1) != 2 || walked(at.y, at.x, at.y + 1, at.x) != 2;
        }
        CHECK(wrong == 0);
    }
}
