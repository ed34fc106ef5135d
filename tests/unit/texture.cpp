#include <catch2/catch.hpp>

#include "oracle.hpp"
#include "texture/cube.hpp"
#include "texture/naming.hpp"
#include "texture/upscaler.hpp"

using namespace texup;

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
        settings.scale = 2 << random.below(3);
        settings.kind = static_cast<Kind>(random.below(3));
        settings.edge_x = static_cast<Edge>(random.below(3));
        settings.alpha = AlphaUse::coverage;
        if (trial % 3 == 0) settings.filter = static_cast<Filter>(random.below(4));
        const Upscaler upscaler(image, choose_treatment(image, {}, settings));
        Image whole(upscaler.layout()), pieces(upscaler.layout());
        store(upscaler.tile(image.whole()), whole, 0, 0);
        for (const Rect& tile : tiles_of(image.whole(), 1 + random.below(9)))
            store(upscaler.tile(tile), pieces, tile.x * settings.scale, tile.y * settings.scale);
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
         {"rock_arm_2k.jpg", "rock_ao_1k.jpg", "A_1K-JPG_AmbientOcclusion.jpg", "T_Rock_ORM.png",
          "Helmet_occlusionRoughnessMetallic.png", "Gun_MetallicSmoothness.png", "Gun_MaskMap.png", "x_Metalness.png",
          "x_ROUGHNESS.exr", "rock_rough_4k.png"}},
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
        const Image padded = with_neighbours(pointers, face);
        const Planes planes = load(padded, padded.whole());
        const auto walked = [&](int x, int y, int u, int v) {
            return std::accumulate(planes.begin(), planes.end(), 0.0F, [&](float sum, const Plane& plane) {
                return sum + std::abs(plane.at(x, y) - plane.at(u, v));
            });
        };
        int wrong = 0;
        for (const Rect& at : tiles_of({cube_border, 0, side, padded.height - 1}, 1)) {
            wrong += walked(at.x, at.y, at.x, at.y + 1) != 2 || walked(at.y, at.x, at.y + 1, at.x) != 2;
        }
        CHECK(wrong == 0);
    }
}
