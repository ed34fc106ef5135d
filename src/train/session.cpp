#include "train/session.hpp"
#include "network/model_file.hpp"
#include "train/course.hpp"
#include "train/fit.hpp"
#include "train/trainer.hpp"

namespace texup {
namespace {

Model with_gain(Model model, float gain) {
    for (size_t i = model.layers.back().offset; i < model.weights.size(); ++i) model.weights[i] *= gain;
    return model;
}

class TextureCourse : public Course {
public:
    TextureCourse(const TrainingRequest& request, const Say& say)
        : recipe_(request.recipe),
          say_(say),
          lpips_(request.lpips ? &*request.lpips : nullptr),
          dataset_(load_dataset(request.textures, request.validation, recipe_, say)),
          trainer_(request.start ? rescaled(*request.start, recipe_.shape.scale)
                                 : initial_model(recipe_.shape, recipe_.seed),
                   recipe_, dataset_, lpips_) {
        say(fmt::format("{} tiles to fit, {} held out; {} multiply-adds per RGB texel", dataset_.fitted.size(),
                        dataset_.held_out.size(), multiply_adds(trainer_.model())));
        if (request.start && request.never_worse) fit_.emplace(*request.start, recipe_, dataset_, lpips_);
    }

    double advance() override {
        if (fit_) trainer_.set_perceptual_weight(fit_->perceptual_weight());
        return trainer_.advance();
    }

    int step() const override { return trainer_.step(); }

    std::string examine() override {
        const Model& model = trainer_.model();
        return describe(fit_ ? fit_->observe(model)
                             : validate(model, dataset_.held_out, std::span(recipe_.reductions).first(1), lpips_));
    }

    TensorFile checkpoint() const override {
        TensorFile file = trainer_.checkpoint();
        if (fit_) fit_->save(file);
        return file;
    }

    void resume(const TensorFile& file) override {
        trainer_.resume(file);
        if (fit_) fit_->resume(file);
    }

    bool keeps_best() const override { return fit_.has_value(); }

    TensorFile conclude() override {
        if (fit_) std::ranges::for_each(fit_->report(), say_);
        return to_tensors(fit_ ? fit_->best() : with_gain(trainer_.model(), recipe_.gain));
    }

private:
    const Recipe& recipe_;
    const Say& say_;
    const Lpips* lpips_;
    Dataset dataset_;
    Trainer trainer_;
    std::optional<Fit> fit_;
};

}  // namespace

void train(const TrainingRequest& request, const Say& say) {
    run_course([&] { return std::make_unique<TextureCourse>(request, say); }, request.recipe.steps, request.output,
               request.existing, say);
}

}  // namespace texup
