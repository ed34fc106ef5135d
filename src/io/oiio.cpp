#include "io/oiio.hpp"
#include "base/context.hpp"

namespace texup {

extern const Coder oiio_coder{[](std::istream& stream, const ReadOptions& options) {
                                  return oiio().read(read_all(stream), options, current_context());
                              },
                              [](const Output& output, Sink& sink) { oiio().write(output, sink, current_context()); }};

}  // namespace texup
