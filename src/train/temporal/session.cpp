#include "train/temporal/session.hpp"

#include <atomic>
#include <nlohmann/json.hpp>
#include <numeric>

#include "train/course.hpp"
#include "train/temporal/clip.hpp"
#include "train/temporal/unroll.hpp"

namespace texup::temporal {
namespace {

// Frames in a step. The history carries on from step to step, but the gradient stops there.
constexpr size_t window = 8;
// Clips take turns, so that one step does not repeat the last one's scenes.
constexpr int rounds = 6;
constexpr int validation_clips = 48, recorded_share = 6;

struct Stream {
    Clip clip;
    size_t played = 0;
    std::optional<Accumulator> accumulator;
    bool repeats = false;
};

// The mean over clips of a PSNR, from the ninth frame on.
double score(const std::vector<Clip>& clips, Method method, const BlendModel& model) {
    std::vector<double> scores(clips.size());
    parallel_for(static_cast<int>(clips.size()), [&](int index) {
        const Clip& clip = clips[index];
        Accumulator accumulator({method, clip.scale, clip.jittered, &model});
        double sum = 0, count = 0;
        for (size_t i = 0; i < clip.frames.size(); ++i) {
            const Grid<Light>& picture = accumulator.add(clip.frames[i]);
            for (size_t cell = 0; i >= 8 && cell < picture.cells.size(); ++cell, count += 3)
                sum += (tone(picture.cells[cell]) - tone(clip.references[i].cells[cell])).head<3>().square().sum();
        }
        scores[index] = -10 * std::log10(sum / count + 1e-5) / static_cast<double>(clips.size());
    });
    return std::accumulate(scores.begin(), scores.end(), 0.0);
}

class BlendCourse : public Course {
public:
    BlendCourse(const TrainingRequest& request, const std::vector<Path>& sequences,
                const std::function<void(const std::string&)>& say)
        : recipe_(request.recipe),
          dataset_(load_dataset(request.textures, request.validation, recipe_, say)),
          model_(recipe_.shape.width),
          streams_(static_cast<size_t>(rounds) * recipe_.batch) {
        for (const Path& folder : sequences) recorded_.push_back(read_clip(folder));
        Random random(0);
        // A short run must not spend its time on these.
        for (int i = 0; i < std::min(validation_clips, 2 + recipe_.steps / 50); ++i)
            held_out_.push_back(synthetic_clip(dataset_.held_out, 32, random));
        randomise(model_, recipe_.seed);
        nlohmann::json record = nlohmann::json::parse(to_json(recipe_));
        for (const char* unused : {"loss", "perceptual", "grid", "knee", "lead", "reduce", "gain", "from"})
            record.erase(unused);
        record["sequences"] = sequences.size();
        model_.recipe = record.dump();
        descent_ = Descent(to_tensors(model_), dataset_.fingerprint);
        say(fmt::format("{} tiles and {} sequences to fit; on scenes of {} other tiles, locks scores {:.2f} dB",
                        dataset_.fitted.size(), sequences.size(), dataset_.held_out.size(),
                        score(held_out_, Method::locks, model_)));
    }

    int step() const override { return descent_.step(); }
    std::string examine() override { return fmt::format("{:.2f} dB", score(held_out_, Method::learned, model_)); }
    TensorFile checkpoint() const override { return descent_.checkpoint(to_tensors(model_)); }
    TensorFile conclude() override { return to_tensors(model_); }

    void resume(const TensorFile& file) override {
        descent_.resume(file);
        model_ = blend_model_from(file);
    }

    double advance() override {
        const int batch = recipe_.batch, step = descent_.step();
        workers_.resize(std::min(batch, thread_count()));
        std::vector<std::vector<float>> gradients(batch);
        std::vector<double> losses(batch);
        std::atomic<int> next = 0;
        parallel_for(static_cast<int>(workers_.size()), [&](int worker) {
            for (int i = next++; i < batch; i = next++) {
                Stream& stream = streams_[step % rounds * batch + i];
                Random random(recipe_.seed, static_cast<uint64_t>(step + 1) << 24 | i);
                if (stream.played + window / 2 > stream.clip.frames.size()) refill(stream, random);
                const size_t count = std::min(window, stream.clip.frames.size() - stream.played);
                losses[i] = workers_[worker].run(model_, *stream.accumulator,
                                                 std::span(stream.clip.frames).subspan(stream.played, count),
                                                 std::span(stream.clip.references).subspan(stream.played, count));
                gradients[i] = workers_[worker].gradient();
                stream.played += count;
            }
        });
        // Now and then a recurrence makes one clip's gradient huge.
        constexpr float longest = 6;
        Eigen::VectorXf sum = Eigen::VectorXf::Zero(std::ssize(model_.weights));
        for (const std::vector<float>& values : gradients) {
            const Eigen::Map<const Eigen::VectorXf> gradient(values.data(), sum.size());
            sum += gradient * (longest / std::max(gradient.norm(), longest) / static_cast<float>(batch));
        }
        const double loss = std::accumulate(losses.begin(), losses.end(), 0.0) / batch;
        descent_.take_step(model_, {sum.data(), model_.weights.size()}, loss, recipe_);
        return loss;
    }

private:
    // Making a clip costs as much as learning from it, so each is played twice, the second time from its middle.
    void refill(Stream& stream, Random& random) const {
        stream.repeats = !stream.clip.frames.empty() && !stream.repeats;
        if (!stream.repeats) {
            stream.clip =
                !recorded_.empty() && random.below(recorded_share) == 0
                    ? cropped_clip(recorded_[random.below(static_cast<int>(recorded_.size()))], recipe_.crop, random)
                    : synthetic_clip(dataset_.fitted, recipe_.crop, random);
        }
        stream.played = stream.repeats ? random.below(static_cast<int>(stream.clip.frames.size()) / 2 + 1) : 0;
        stream.accumulator.emplace(Settings{Method::learned, stream.clip.scale, stream.clip.jittered, &model_});
    }

    const Recipe& recipe_;
    Dataset dataset_;
    std::vector<Clip> recorded_, held_out_;
    BlendModel model_;
    Descent descent_;
    std::vector<Stream> streams_;
    std::vector<Unroller> workers_;
};

}  // namespace

void train(const TrainingRequest& request, const std::vector<Path>& sequences,
           const std::function<void(const std::string&)>& say) {
    run_course([&] { return std::make_unique<BlendCourse>(request, sequences, say); }, request.recipe.steps,
               request.output, request.existing, say);
}

}  // namespace texup::temporal
