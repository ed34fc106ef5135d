#pragma once

#include <functional>
#include <memory>

#include "train/descent.hpp"

namespace texup {

using Say = std::function<void(const std::string&)>;

// What differs between the networks that are trained.
class Course {
public:
    virtual ~Course() = default;

    // Takes one step, and returns its mean loss.
    virtual double advance() = 0;
    virtual int step() const = 0;

    // Scores the network as it now is, on what was held out.
    virtual std::string examine() = 0;

    virtual TensorFile checkpoint() const = 0;
    virtual void resume(const TensorFile& checkpoint) = 0;

    // Whether there is a result even if the run diverges.
    virtual bool keeps_best() const { return false; }
    virtual TensorFile conclude() = 0;
};

// Runs the course that `start` makes, and writes its result. Until then a checkpoint lies beside the output, and the
// same course resumes from it.
void run_course(const std::function<std::unique_ptr<Course>()>& start, int steps, const Path& output, Existing existing,
                const Say& say);

}  // namespace texup
