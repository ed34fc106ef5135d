#pragma once

#include "api/texup/types.hpp"

namespace texup {

// Makes a context that of this thread, and of the loops that it starts, for as long as it lives.
class ContextScope {
public:
    explicit ContextScope(const Context& context);
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope();

private:
    const Context* outer_;
};

// The innermost scope's, or else the defaults.
const Context& current_context();

// The context's limits, or the machine's where it sets none.
int thread_count();
uint64_t memory_limit();

// Whether the caller has asked to stop. The second throws Interrupted if so.
bool should_stop();
void check_stop();

}  // namespace texup
