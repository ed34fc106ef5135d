#include "batch/input.hpp"
#include "base/context.hpp"
#include "base/names.hpp"
#include "io/read.hpp"

namespace texup {

bool Input::converts() const {
    const WriteOptions& write = request_.write;
    const Format named = document_ && is_stream(job_.input) ? document_->format : format_named_by(job_.input);
    const Format format = job_.format ? job_.format : named;
    return format != named || write.depth || write.mips != Mips::keep ||
           (format == format_named_by("*.dds") && !write.dds_format.empty());
}

Format Input::format_for(const Document& source) const {
    // Several formats share an extension such as .tx.
    const std::string extension = lower_case(job_.output.extension().string());
    if (extension == lower_case(job_.input.extension().string()) &&
        std::ranges::count(source.format->extensions, extension) > 0)
        return source.format;
    if (job_.format) return job_.format;
    if (source.format->is_writable()) return source.format;
    return format_named_by(is_float(source.parts[0].image.depth) ? "*.exr" : "*.png");
}

Sizing Input::sizing() const {
    const Sizing asked = job_.settings.sizing, none{1, {}};
    if (!place_.top) return large_enough_ ? none : asked;
    const Size from = *place_.top,
               top = (std::max(from.width, from.height) >= request_.max_size ? none : asked).of(from);
    return {{}, Size{std::max(top.width >> place_.level, 1), std::max(top.height >> place_.level, 1)}};
}

void Input::copy_to(Sink& sink) {
    const std::unique_ptr<std::istream> stream = open();
    std::vector<char> buffer(size_t{1} << 16);
    while (stream->read(buffer.data(), std::ssize(buffer)).gcount() > 0)
        sink.write(bytes_of({buffer.data(), static_cast<size_t>(stream->gcount())}));
    if (stream->bad()) fail("its input cannot be read");
}

std::unique_ptr<std::istream> Input::open() {
    if (!is_stream(job_.input)) return job_.store->open(job_.input);
    for (std::vector<char> buffer(size_t{1} << 16); *request_.input_stream;) {
        piped_.append(buffer.data(), request_.input_stream->read(buffer.data(), std::ssize(buffer)).gcount());
        check_stop();
        if (piped_.size() > memory_limit() / 4) fail("it is too long for the memory that there is");
    }
    return std::make_unique<std::istringstream>(piped_);
}

Document Input::read() {
    size_t bytes = 0;
    const auto admit = [&](const Layout& layout) {
        large_enough_ = large_enough_ || std::max(layout.width, layout.height) >= request_.max_size;
        if (large_enough_ && !is_stream(job_.input) && !converts()) throw LargeEnough{layout.size()};
        if ((bytes += layout.row_bytes() * layout.height) > most_bytes_) throw NeedsAllThreads{};
    };
    const ReadOptions options{.name = is_stream(job_.input) ? "" : job_.input.filename().string(), .on_layout = admit};
    if (job_.family) {
        place_ = job_.family->place_of(job_.input);
        if (std::optional<Document> held = job_.family->take(job_.input, options)) return std::move(*held);
    }
    const std::unique_ptr<std::istream> stream = open();
    try {
        return read_document(*stream, options);
    } catch (const Error&) {
        if (job_.otherwise) throw NoStillPicture{};
        throw;
    }
}

const Document& Input::document() {
    if (document_) return *document_;
    Document& source = document_.emplace(read());
    source.parts[0].hints.kinship = place_.kinship;
    Hints& hints = source.parts[0].hints;
    hints.use = job_.use;
    if (const Size size = source.parts[0].image.size(); job_.use.is_strip && size.height % size.width == 0)
        hints.cells = Size{size.width, size.width};
    const Format output = format_for(source);
    if (output == source.format) return source;
    // Another format's readers may not honour the tag. A model's never do.
    if (job_.use.kind) source.orientation = 1;
    turn_upright(source);
    if (!converts() && source.format->is_writable())
        source.notes.push_back(
            fmt::format("it is really {}; the output is {}, as its name says", source.format->name, output->name));
    return source;
}

}  // namespace texup
