#pragma once

#include "batch/journal.hpp"
#include "batch/plan.hpp"

namespace texup {

// Of the options, the models and the version of the method.
std::string options_hash(const Job& job, const Request& request);

// Decides from the journal whether a job's output must be made, and records it when it is.
class Freshness {
public:
    // `suspect` is not as texup left it: damaged, or edited. `taken` was made from another folder's file.
    enum class State { missing, foreign, taken, suspect, stale, current };

    static constexpr const char* not_ours =
        "already exists, and texup did not write it or it was edited since; --overwrite replaces it";

    // `options` changes with all that decides the output, apart from the input's bytes.
    Freshness(Journal& journal, const Job& job, const Request& request, const std::string& options);

    State state() const { return state_; }

    // Commits the file. The record goes first, so that a kill never leaves an output that the journal does not know.
    // It fails for a suspect file that is no damaged copy of this one, unless it may be overwritten. One that is
    // not whole is made again by the next run.
    void commit(NewFile& file, bool is_whole);

private:
    State examine(bool may_write);

    Journal& journal_;
    const Job& job_;
    Journal::Record now_;
    Existing existing_;
    State state_;
};

}  // namespace texup
