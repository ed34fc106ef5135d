#include "batch/freshness.hpp"

#include <fmt/ranges.h>

#include "base/names.hpp"

namespace texup {
namespace {

// Raise this whenever the same input, options and weights come to give another picture.
constexpr int method_version = 5;

std::string source_hash(const Job& job) {
    const auto folder = [](const Path& file) { return absolute(file).lexically_normal().parent_path(); };
    return hash_of(bytes_of(folder(job.input).lexically_relative(folder(job.output)).generic_string()));
}

// Of its bytes, and of what its relatives decide for it. A change in them that decides nothing is no change.
std::string input_hash(const Job& job) {
    const std::string own = hash_of_file(job.input),
                      shared = job.family ? job.family->place_of(job.input).fingerprint : "";
    return shared.empty() ? own : hash_of(bytes_of(own + shared));
}

}  // namespace

// Only what is set is named, so that a release with a new option finds old outputs current.
std::string options_hash(const Job& job, const Request& request) {
    if (job.copy) return hash_of(bytes_of("copy"));
    const Settings& settings = job.settings;
    const WriteOptions& write = request.write;
    std::string text = fmt::format("method={} size={}", method_version, settings.sizing.mark());
    const auto add = [&](const char* name, bool is_set, const auto& value) {
        text += is_set ? fmt::format(" {}={}", name, value) : "";
    };
    const auto add_choice = [&](const char* name, const auto& choice) {
        add(name, choice.has_value(), choice ? name_of(*choice) : "");
    };
    add("name", true, job.input.filename().string());
    add("beside", !settings.filter && settings.model && settings.model->onnx(), shipped_models_hash());
    add("model", !settings.filter,
        settings.filter  ? ""
        : settings.model ? settings.model->hash()
                         : shipped_models_hash());
    add("model-for-all", settings.model_for_all, 1);
    add("device", settings.on_gpu, "gpu");
    add_choice("filter", settings.filter);
    add_choice("kind", settings.kind);
    add_choice("edge-x", settings.edge_x);
    add_choice("edge-y", settings.edge_y);
    add_choice("alpha", settings.alpha);
    add_choice("depth", write.depth);
    add("key", settings.key.has_value(), fmt::format("{}", fmt::join(settings.key.value_or(Key{}), ",")));
    add("quality", write.quality.has_value(), write.quality.value_or(0));
    add("keep-palette", write.keep_palette, 1);
    add("dds-format", !write.dds_format.empty(), write.dds_format);
    add("cells", settings.cells.has_value(), Sizing{{}, settings.cells}.mark());
    add("mips", write.mips != Mips::keep, name_of(write.mips));
    add("anchor", settings.anchor.has_value(), settings.anchor.value_or(0));
    const Compression stated = settings.compression.value_or(Compression{});
    add("denoise", settings.compression.has_value(),
        fmt::format("{} {} {}", stated.jpeg, stated.halved_chroma, stated.blocks));
    add("use", !job.use.says.empty(), job.use.fingerprint());
    add("max-size", request.max_size != INT32_MAX, request.max_size);
    return hash_of(bytes_of(text));
}

Freshness::Freshness(Journal& journal, const Job& job, const Request& request, const std::string& options)
    : journal_(journal),
      job_(job),
      now_{"",      stamp_hash(job.output),
           "",      hash_of(bytes_of(file_stamp(job.input) + (job.family ? job.family->stamp() : ""))),
           options, source_hash(job)},
      existing_(request.existing),
      state_(examine(!request.dry_run)) {}

Freshness::State Freshness::examine(bool may_write) {
    const std::vector<Journal::Record> records = journal_.records(job_.relative);
    const auto input = std::ranges::find(records, now_.input_stamp, &Journal::Record::input_stamp);
    now_.input = input != records.end() ? input->input : input_hash(job_);
    std::error_code absent;
    if (!exists(symlink_status(job_.output, absent))) return State::missing;
    if (!is_regular_file(job_.output, absent)) return State::foreign;
    if (records.empty()) return journal_.has_unfinished_run() ? State::suspect : State::foreign;
    const auto output = std::ranges::find(records, now_.output_stamp, &Journal::Record::output_stamp);
    now_.output = output != records.end() ? output->output : hash_of_file(job_.output);
    if (std::ranges::count(records, now_.output, &Journal::Record::output) == 0) return State::suspect;
    const auto same_content = [&](const Journal::Record& r) {
        return r.output == now_.output && r.input == now_.input && r.options == now_.options;
    };
    // The same bytes from another place are a folder that has moved.
    const auto same_source = [&](const Journal::Record& r) {
        return r.output == now_.output &&
               (r.source == now_.source || r.source == Journal::unknown || r.input == now_.input);
    };
    if (std::ranges::none_of(records, same_content))
        return std::ranges::any_of(records, same_source) ? State::stale : State::taken;
    try {
        if (may_write && std::ranges::count(records, now_) == 0) journal_.append(job_.relative, now_);
    } catch (const Error&) {
        // New stamps only save time, and a finished folder may be read-only.
    }
    journal_.settle(job_.relative, now_);
    return State::current;
}

void Freshness::commit(NewFile& file, bool is_whole) {
    if (!is_whole) now_.options = hash_of(bytes_of("not whole"));
    now_.output = hash_of_file(file.close());
    if (state_ == State::suspect && existing_ == Existing::keep && !is_damaged_copy(job_.output, file.close()))
        fail("{}", not_ours);
    if (state_ != State::missing && existing_ == Existing::keep && stamp_hash(job_.output) != now_.output_stamp)
        fail("was changed while its replacement was being made");
    now_.output_stamp = hash_of(bytes_of("not yet"));
    journal_.append(job_.relative, now_);
    file.commit();
    now_.output_stamp = stamp_hash(job_.output);
    journal_.settle(job_.relative, now_);
}

}  // namespace texup
