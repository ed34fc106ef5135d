#include "train/course.hpp"
#include <chrono>

namespace texup {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int reports = 15;
constexpr std::chrono::seconds checkpoint_interval{10};

void take_steps(Course& course, int steps, const Path& checkpoint, const Say& say) {
    const auto save = [&] { write_file(checkpoint, serialise(course.checkpoint()), Existing::replace); };
    const int first = course.step();
    const Clock::time_point start = Clock::now();
    Clock::time_point saved;
    bool examining = false;  // a checkpoint must not skip the look at its step
    try {
        double loss = 0;
        for (int count = 1; course.step() < steps; ++count) {
            loss += course.advance();
            const int64_t step = course.step();
            if (step * reports / steps != (step - 1) * reports / steps) {
                examining = true;
                const std::string scores = course.examine();
                examining = false;
                const auto left = (Clock::now() - start) / (step - first) * (steps - step);
                say(fmt::format("step {}/{}  loss {:.4f}  validation {}  {} s left", step, steps, loss / count, scores,
                                std::chrono::duration_cast<std::chrono::seconds>(left).count()));
                loss = count = 0;
            }
            if (Clock::now() - saved > checkpoint_interval) {
                save();
                saved = Clock::now();
            }
        }
    } catch (const Interrupted&) {
        if (!examining) save();
        say("stopped; the same command resumes");
        throw;
    }
}

}  // namespace

void run_course(const std::function<std::unique_ptr<Course>()>& start, int steps, const Path& output, Existing existing,
                const Say& say) {
    about(output.string(), [&] { check_free(output, existing); });
    remove_abandoned_files(output.parent_path());
    const std::unique_ptr<Course> course = start();
    const Path checkpoint = Path(output) += ".checkpoint";
    if (exists(checkpoint)) {
        about(checkpoint.string(), [&] { course->resume(read_tensors(checkpoint)); });
        say(fmt::format("resuming from step {}", course->step()));
    }
    try {
        take_steps(*course, steps, checkpoint, say);
    } catch (const Diverged& error) {
        remove(checkpoint);
        if (!course->keeps_best()) throw;
        say(error.what());
    }
    write_file(output, serialise(course->conclude()), existing);
    remove(checkpoint);
}

}  // namespace texup
