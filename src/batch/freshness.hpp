#pragma once

#include "batch/journal.hpp"
#include "batch/plan.hpp"

namespace texup {

// Decides from the journal whether a job's output must be made, and records it when it is.
class Freshness {
public:
    // `suspect` is not as texup left it: damaged, or edited. `taken` was made from another folder's file.
    enum class State { missing, foreign, taken, suspect, stale, current };

    static constexpr const char* not_ours =
        "already exists, and texup did not write it or it was edited since; --overwrite replaces it";

    Freshness(Journal& journal, const Job& job, const Request& request);

    State state() const { return state_; }

    // Commits the file. The record goes first, so that a kill never leaves an output that the journal does not know.
    // It fails for a suspect file that is no damaged copy of this one, unless it may be overwritten.
    void commit(NewFile& file);

private:
    State examine(bool may_write);

    Journal& journal_;
    const Job& job_;
    Journal::Record now_;
    Existing existing_;
    State state_;
};

}  // namespace texup
