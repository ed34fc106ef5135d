#include "train/session.hpp"

#include <chrono>

#include "network/model_file.hpp"
#include "train/fit.hpp"
#include "train/trainer.hpp"

namespace texup {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int reports = 15;
constexpr std::chrono::seconds checkpoint_interval{5};

Model with_gain(Model model, float gain) {
    for (size_t i = model.layers.back().offset; i < model.weights.size(); ++i) model.weights[i] *= gain;
    return model;
}

class Session {
public:
    Session(const TrainingRequest& request, const std::function<void(const std::string&)>& say)
        : request_(request),
          say_(say),
          checkpoint_(Path(request.output) += ".checkpoint"),
          lpips_(request.lpips ? &*request.lpips : nullptr),
          dataset_(load_dataset(request.textures, request.validation, request.recipe, say)),
          trainer_(request.start ? *request.start : initial_model(request.recipe.shape, request.recipe.seed),
                   request.recipe, dataset_, lpips_) {
        say(fmt::format("{} tiles to fit, {} held out; {} multiply-adds per RGB texel", dataset_.fitted.size(),
                        dataset_.held_out.size(), multiply_adds(trainer_.model())));
        if (request.start) fit_.emplace(*request.start, request.recipe, dataset_, lpips_);
        if (exists(checkpoint_)) about(checkpoint_.string(), [&] { resume(read_tensors(checkpoint_)); });
    }

    void run() {
        try {
            take_steps();
        } catch (const Interrupted&) {
            if (reported_) save();
            say_("stopped; the same command resumes");
            throw;
        } catch (const Diverged& error) {
            remove(checkpoint_);
            if (!fit_) throw;
            say_(error.what());
        }
        if (fit_) std::ranges::for_each(fit_->report(), say_);
        write_file(request_.output,
                   serialise(to_tensors(fit_ ? fit_->best() : with_gain(trainer_.model(), request_.recipe.gain))),
                   request_.existing);
        remove(checkpoint_);
    }

private:
    void take_steps() {
        const int steps = request_.recipe.steps, first = trainer_.step();
        const Clock::time_point start = Clock::now();
        Clock::time_point saved;
        double loss = 0;
        for (int count = 1; trainer_.step() < steps; ++count) {
            if (fit_) trainer_.set_perceptual_weight(fit_->perceptual_weight());
            loss += trainer_.advance();
            const int64_t step = trainer_.step();
            if (step * reports / steps != (step - 1) * reports / steps) {
                reported_ = false;
                const Validation scores = fit_ ? fit_->observe(trainer_.model())
                                               : validate(trainer_.model(), dataset_.held_out,
                                                          std::span(request_.recipe.reductions).first(1), lpips_);
                reported_ = true;
                const auto left = std::chrono::duration_cast<std::chrono::seconds>((Clock::now() - start) /
                                                                                   (step - first) * (steps - step));
                say_(fmt::format("step {}/{}  loss {:.4f}  validation {}  {} s left", step, steps, loss / count,
                                 describe(scores), left.count()));
                loss = count = 0;
            }
            if (Clock::now() - saved > checkpoint_interval) {
                save();
                saved = Clock::now();
            }
        }
    }

    void save() const {
        TensorFile file = trainer_.checkpoint();
        if (fit_) fit_->save(file);
        write_file(checkpoint_, serialise(file), Existing::replace);
    }

    void resume(const TensorFile& file) {
        trainer_.resume(file);
        if (fit_) fit_->resume(file);
        say_(fmt::format("resuming from step {}", trainer_.step()));
    }

    const TrainingRequest& request_;
    const std::function<void(const std::string&)>& say_;
    Path checkpoint_;
    const Lpips* lpips_;
    Dataset dataset_;
    Trainer trainer_;
    std::optional<Fit> fit_;
    bool reported_ = true;  // a checkpoint must not skip the fit's look at its step
};

}  // namespace

void train(const TrainingRequest& request, const std::function<void(const std::string&)>& say) {
    about(request.output.string(), [&] { check_free(request.output, request.existing); });
    remove_abandoned_files(request.output.parent_path());
    Session(request, say).run();
}

}  // namespace texup
