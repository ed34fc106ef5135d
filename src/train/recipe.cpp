#include "train/recipe.hpp"

#include <nlohmann/json.hpp>

#include "base/names.hpp"

namespace texup {

Recipe recipe_of(Preset preset) {
    using enum Reduction;
    Recipe recipe;
    if (preset == Preset::temporal) {
        recipe.rate = 0.006F;
        recipe.steps = 2400;
        recipe.batch = 14;
        recipe.crop = 32;
        return recipe;
    }
    if (preset == Preset::paper) {
        recipe.shape = {Form::paper, 3, 256, 4, Base::bilinear};
        recipe.objective.pixel = PixelLoss::l1;
        recipe.reductions = {bicubic};
        recipe.optimizer = Method::adam;
        recipe.rate = 1e-3F;
        recipe.steps = 15000;
        recipe.batch = 128;
        recipe.crop = 3;
        return recipe;
    }
    if (preset == Preset::best) {
        recipe.shape = {Form::deep, 5, 48, 11, Base::bilinear, 4};
        recipe.objective = {PixelLoss::psnr, 110, 0.5F, 0.02F};
        recipe.reductions = {box,  box,  box,  box,  bilinear, bicubic, lanczos, jpeg,
                             jpeg, jpeg, jpeg, jpeg, jpeg,     blocks,  blocks,  blocks};
        recipe.rate = 0.004F;
        recipe.steps = 40000;
        recipe.lead = 20000;
        recipe.batch = 12;
        recipe.crop = 32;
        return recipe;
    }
    recipe.reductions = {box, box, box, box, bicubic, bicubic, bicubic, lanczos, jpeg90, jpeg75, bc1};
    recipe.rate = 0.01F;
    recipe.steps = 20000;
    recipe.batch = 32;
    recipe.crop = 24;
    if (preset == Preset::sharp) {
        recipe.objective = {PixelLoss::psnr, 29, 1.2F};
        recipe.gain = 0.94F;
        recipe.reductions = {box, box, bicubic, bicubic, bicubic, lanczos, jpeg90, jpeg90, jpeg75, bc1, bc1};
        recipe.steps = 8000;
        recipe.batch = 12;
        recipe.crop = 48;
    }
    return recipe;
}

Recipe recipe_to_fit(const Model& start) {
    const nlohmann::json trained = nlohmann::json::parse(start.recipe, nullptr, false);
    const bool perceptual = trained.is_object() && trained.value("perceptual", nlohmann::json(0)) > 0;
    Recipe recipe = recipe_of(start.shape.form == Form::paper  ? Preset::paper
                              : start.shape.form == Form::deep ? Preset::best
                              : perceptual                     ? Preset::sharp
                                                               : Preset::faithful);
    recipe.shape = start.shape;
    recipe.reductions = {Reduction::box};
    recipe.steps = 1500;
    recipe.lead = 0;
    recipe.gain = 1;
    recipe.rate /= 8;
    return recipe;
}

std::string to_json(const Recipe& recipe) {
    std::vector<std::string> reductions(recipe.reductions.size());
    std::ranges::transform(recipe.reductions, reductions.begin(), name_of<Reduction>);
    const auto shortest = [](float value) { return nlohmann::json::parse(fmt::format("{}", value)); };
    const nlohmann::json json = {{"loss", name_of(recipe.objective.pixel)},
                                 {"perceptual", shortest(recipe.objective.perceptual)},
                                 {"grid", shortest(recipe.objective.grid)},
                                 {"knee", shortest(recipe.objective.knee)},
                                 {"lead", recipe.lead},
                                 {"reduce", reductions},
                                 {"optimizer", name_of(recipe.optimizer)},
                                 {"schedule", name_of(recipe.schedule)},
                                 {"rate", shortest(recipe.rate)},
                                 {"gain", shortest(recipe.gain)},
                                 {"steps", recipe.steps},
                                 {"batch", recipe.batch},
                                 {"crop", recipe.crop},
                                 {"seed", recipe.seed},
                                 {"from", recipe.from}};
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace texup
