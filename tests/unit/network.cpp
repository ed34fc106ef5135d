#include "catch.hpp"

#include "network/forward.hpp"
#include "network/model_file.hpp"
#include "oracle.hpp"

using namespace texup;

namespace {

void check_against_oracle(const Model& model, const Planes& source, double tolerance, Random& random) {
    const Planes hints = oracle::random_hints(source, random);
    for (const Kernels* kernels : supported_kernels()) {
        CAPTURE(kernels->name);
        CHECK(oracle::largest_error(model, source, hints, cpu_runner(model, *kernels)(source, hints)) < tolerance);
    }
}

}  // namespace

TEST_CASE("every instruction set agrees with the oracle on random shapes and sizes") {
    Random random(1);
    for (int trial = 0; trial < 40; ++trial) {
        const bool paper = trial % 2 == 0;
        const Shape shape{paper ? Form::paper : Form::centred, (paper ? 1 : 3) + 2 * random.below(4),
                          1 + random.below(40), random.below(3),
                          static_cast<Base>(paper ? random.below(3) : 1 + random.below(2))};
        const Model model = oracle::random_model(shape, random);
        const Planes source =
            oracle::noise(2 * halo(shape) + 1 + random.below(70), 2 * halo(shape) + 1 + random.below(4), 3, random);
        CAPTURE(trial);
        check_against_oracle(model, source, 1e-5, random);
    }
}

TEST_CASE("every instruction set agrees with the oracle on deep models") {
    Random random(5);
    for (int trial = 0; trial < 12; ++trial) {
        const Shape shape{Form::deep,      3 + 2 * random.below(3), 16 + 16 * random.below(3),
                          random.below(4), Base::bilinear,          2 + 2 * (trial % 2)};
        const Planes source =
            oracle::noise(2 * halo(shape) + 1 + random.below(40), 2 * halo(shape) + 1 + random.below(20), 3, random);
        CAPTURE(trial);
        check_against_oracle(oracle::random_model(shape, random), source, 3e-5, random);
    }
}

TEST_CASE("every instruction set agrees with the oracle on the shipped models") {
    Random random(2);
    for (const ShippedModel& shipped : shipped_models()) {
        for (const Model& model : load_models(std::string(shipped.name))) {
            Planes source = oracle::noise(25 + 2 * halo(model.shape), 5 + 2 * halo(model.shape), 3, random);
            for (float& value : source[1].values()) value = std::round(value);  // flat areas, where the limiter acts
            CAPTURE(shipped.name);
            check_against_oracle(model, source, model.shape.form == Form::deep ? 2e-4 : 2e-5, random);
        }
    }
}

TEST_CASE("16-bit products stay within half a step of the oracle, even on the hardest patches") {
    Random random(6);
    std::vector models{load_model("sharp"), load_model("faithful")};
    for (const Shape& shape : {Shape{Form::centred, 3, 8, 0}, Shape{Form::centred, 7, 64, 3}})
        models.push_back(oracle::random_model(shape, random));
    for (const Model& model : models) {
        Planes source = oracle::noise(200, 20, 3, random);
        for (float& value : source[1].values()) value = std::round(value);
        for (size_t i = 0; i < source[2].size(); ++i)
            source[2][i] = static_cast<float>((i / (1 + i / 400) + i / 200) % 2);
        for (const Kernels* kernels : supported_kernels()) {
            CAPTURE(kernels->name, model.shape.width);
            CHECK(oracle::largest_error(model, source, {}, cpu_runner(model, *kernels, {Products::fast})(source, {})) <
                  0.5 / 255);
        }
    }
}

TEST_CASE("red and blue follow green where they are a multiple of it, and get the network's own result elsewhere") {
    Random random(7);
    const Model model = load_model("sharp");
    for (const Kernels* kernels : supported_kernels()) {
        CAPTURE(kernels->name);
        const auto error = [&](const Planes& source) {
            const Runner run = cpu_runner(model, *kernels, {Products::fp32, Channels::rgb});
            return oracle::largest_error(model, source, {}, run(source, {}));
        };
        Planes source = oracle::noise(131, 17, 4, random);
        CHECK(error(source) < 2e-5);
        for (size_t i = 0; i < source[1].size(); ++i) {
            source[0][i] = 0.1F + 0.5F * source[1][i];
            source[2][i] = source[1][i];
        }
        CHECK(error(source) < 0.05 / 255);
        // A few patches of a strip cannot follow.
        for (int y = 0; y < 17; ++y) source[2].at(60, y) += 3;
        CHECK(error(source) < 0.05 / 255);
    }
}

TEST_CASE("faint detail that green lacks is enlarged by a filter that keeps each texel's mean") {
    // The means over whole texels, and over halves of them, of a cubic across and a parabola down.
    const auto mean = [](double x, double y, double side) {
        const auto of = [side](double from, int power) {
            return (std::pow(from + side, power + 1) - std::pow(from, power + 1)) / (power + 1) / side;
        };
        return static_cast<float>(0.5 + 5e-5 * of(x, 3) + 2e-4 * of(y, 2));
    };
    Planes source(3, Plane(5, 5, 0.5F));
    for (int i = 0; i < 25; ++i) source[0][i] = mean(i % 5 + 0.0, std::floor(i / 5.0), 1);
    const Model model = load_model("sharp");
    const Planes result = cpu_runner(model, active_kernels(), {Products::fp32, Channels::rgb})(source, {});
    for (int i = 0; i < 4; ++i) CHECK(std::abs(result[0][i] - mean(2 + 0.5 * (i % 2), i < 2 ? 2 : 2.5, 0.5)) < 1e-6);
}

TEST_CASE("the shipped models have the costs that they promise") {
    CHECK(multiply_adds(load_model("paper")) == 534272);
    CHECK(multiply_adds(load_model("faithful")) <= 10000);
    CHECK(multiply_adds(load_model("sharp")) <= 10000);
}

TEST_CASE("a model survives its file") {
    Random random(3);
    const Model model = oracle::random_model(
        GENERATE(Shape{Form::paper, 3, 5, 2, Base::bicubic}, Shape{Form::deep, 5, 16, 2, Base::bilinear, 4}), random);
    const Model back = model_from(parse_tensors(serialise(to_tensors(model))));
    CHECK(back.shape == model.shape);
    CHECK(back.weights == model.weights);
}

TEST_CASE("a model file of format version 1 opens") {
    const Model model = load_model(TEXUP_FIXTURES "/model-v1.safetensors");
    CHECK(model.shape == Shape{Form::centred, 3, 2, 1, Base::bilinear});
    // The fixture counts up through its tensors.
    std::vector<float> expected(18 + 4 + 4 + 8);
    std::iota(expected.begin(), expected.end(), 0.0F);
    CHECK(model.weights == expected);
}

TEST_CASE("a bad model file is refused with its cause") {
    TensorFile file = to_tensors(Model({Form::centred, 3, 4, 1, Base::bilinear}));
    const auto reopen = [&] { return model_from(parse_tensors(serialise(file))); };
    SECTION("cut anywhere") {
        const Bytes bytes = serialise(file);
        for (size_t size = 0; size < bytes.size(); size += 7)
            CHECK_THROWS_WITH(parse_tensors(ByteView(bytes).first(size)), mentions("cut short"));
    }
    SECTION("NaN") {
        file.tensors["output.weight"].values[3] = NAN;
        CHECK_THROWS_WITH(reopen(), mentions("output.weight") && mentions("NaN"));
    }
    SECTION("foreign") {
        file.metadata.clear();
        CHECK_THROWS_WITH(reopen(), mentions("not a texup model"));
        CHECK_THROWS_WITH(parse_tensors(bytes_of("just some text, and no model")), mentions("not a safetensors"));
    }
    SECTION("from a later release") {
        file.metadata["version"] = "3";
        CHECK_THROWS_WITH(reopen(), mentions("version 3"));
    }
    SECTION("tensors that do not fit the shape") {
        file.metadata["width"] = "5";
        CHECK_THROWS_WITH(reopen(), mentions("input.weight") && mentions("shape"));
    }
}
