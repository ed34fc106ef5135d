#pragma once

#include "batch/journal.hpp"
#include "batch/plan.hpp"

namespace texup {

// Decides from the journal whether a job's output must be made, and records it when it is.
class Freshness {
public:
    enum class State { missing, foreign, stale, current };

    Freshness(Journal& journal, const Job& job, const Request& request);

    State state() const { return state_; }

    // Commits the file. The record goes first, so that a kill never leaves an output that the journal does not know.
    void commit(NewFile& file);

private:
    State examine(bool may_write);

    Journal& journal_;
    const Job& job_;
    Journal::Record now_;
    State state_;
};

}  // namespace texup
