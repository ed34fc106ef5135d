#include "report/judge.hpp"

#include <chrono>
#include <numeric>

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "batch/walk.hpp"
#include "image/resample.hpp"
#include "io/read.hpp"
#include "io/write.hpp"
#include "report/pictures.hpp"
#include "texture/upscaler.hpp"

namespace texup {
namespace {

std::vector<Part> read_upright_parts(const Path& path) {
    return about(path.string(), [&] {
        Document document = read_document(path);
        turn_upright(document);
        for (const Part& part : document.parts) {
            if (const std::string bad = describe_non_finite(part.image); !bad.empty()) fail("{}", bad);
        }
        return std::move(document.parts);
    });
}

class Judge {
public:
    Judge(const Judging& judging, size_t results, size_t references)
        : judging_(judging),
          one_diff_(results == 1 && format_named_by(judging.diff)),
          side_(crop_side(2 * results + references)) {
        if (results == 0) fail("nothing to score: --exclude leaves out every file");
        if (results > 1 && format_named_by(judging.diff))
            fail<UsageError>("{}: --diff needs a folder for several heat maps", judging.diff.string());
    }

    // Adds one part's scores to the result. `crop` is chosen with a texture's first result, and kept for the rest.
    void score(const Image& reference, const Image& test, Subject subject, Result& result,
               std::optional<Rect>& crop) const {
        const bool first_part = result.scores.empty(),
                   draws = first_part && (judging_.pictures || !judging_.diff.empty());
        Image errors = draws ? Image(Layout{reference.width, reference.height, 1}) : Image();
        keep_worst(result.scores, score_images(reference, test, judging_.scoring, subject, draws ? &errors : nullptr));
        for (const Metric metric : {Metric::ssim, Metric::lpips}) {
            if (!first_part || !judging_.scoring.metrics.contains(metric) ||
                std::min(reference.width, reference.height) >= min_side(metric))
                continue;
            result.notes.push_back(
                fmt::format("too small for {}, which needs {} texels a side", label_of(metric), min_side(metric)));
        }
        if (!draws) return;
        if (!judging_.diff.empty()) {
            const Path path = diff_path(result);
            write_image(heat_map(errors), path, holds_heat_map(path) ? Existing::replace : judging_.existing);
        }
        if (!judging_.pictures) return;
        const bool first_result = !crop;
        if (first_result) crop = worst_crop(errors, side_);
        // A gate on the worst place is about that place, however little error it adds up to.
        for (const auto& [metric, place] : result.scores.places) {
            if (!first_result || !judging_.gates.contains(metric)) continue;
            crop->x = std::clamp(place.x + (place.width - crop->width) / 2, 0, reference.width - crop->width);
            crop->y = std::clamp(place.y + (place.height - crop->height) / 2, 0, reference.height - crop->height);
        }
        const Image heat = heat_map(cropped(errors, *crop));
        result.pictures = {*crop, first_result ? crop_as_png(reference, *crop) : Bytes{}, crop_as_png(test, *crop),
                           crop_as_png(heat, heat.whole())};
    }

private:
    Path diff_path(const Result& result) const {
        if (one_diff_) return judging_.diff;
        Path path = judging_.diff;
        for (const Path& name : Path(result.path).lexically_normal().relative_path()) path /= name == ".." ? "_" : name;
        return path += (result.method.empty() ? "" : "." + Path(result.method).stem().string()) + ".flip.png";
    }

    const Judging& judging_;
    bool one_diff_;
    int side_;
};

// Runs `work`, and makes its failure that of the results.
void or_fail(std::span<Result> results, const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        for (Result& result : results) result.failures.emplace_back(error.what());
    }
}

void compare_files(const std::array<Path, 2>& paths, const Judge& judge, Result& result) {
    if (paths[0].empty() || paths[1].empty())
        fail("no such file in the {} folder", paths[0].empty() ? "reference" : "test");
    std::array<std::vector<Part>, 2> parts;
    parallel_for(2, [&](int i) { parts[i] = read_upright_parts(paths[i]); });
    if (parts[0].size() != parts[1].size())
        fail("the reference holds {} pictures and the test {}", parts[0].size(), parts[1].size());
    std::optional<Rect> crop;
    for (size_t i = 0; i < parts[0].size(); ++i) {
        const Image &reference = parts[0][i].image, &test = parts[1][i].image;
        if (reference.width != test.width || reference.height != test.height) {
            fail("the sizes differ: the reference is {}×{} and the test {}×{}", reference.width, reference.height,
                 test.width, test.height);
        }
        const Kind kind = find_kind(reference, parts[0][i].hints);
        if (i == 0)
            std::tie(result.kind, result.width, result.height) =
                std::tuple(name_of(kind), reference.width, reference.height);
        judge.score(reference, test, {kind == Kind::normal}, result, crop);
    }
}

// Joins files that found no partner of their own name, as rock.png and rock.dds. Returns those with several to choose
// from.
std::set<std::string> pair_by_stem(std::map<std::string, std::array<Path, 2>>& pairs) {
    std::map<Path, std::array<std::vector<std::string>, 2>> alone;
    for (const auto& [name, paths] : pairs) {
        if (!paths[0].empty() && !paths[1].empty()) continue;
        Path stem = Path(name).replace_extension();
        if (format_named_by(stem) && !format_named_by(stem)->is_writable()) stem.replace_extension();  // rock.psd.png
        alone[stem][paths[0].empty() ? 1 : 0].push_back(name);
    }
    std::set<std::string> ambiguous;
    for (const auto& [stem, names] : alone) {
        if (names[0].size() == 1 && names[1].size() == 1) {
            pairs[names[1][0]][0] = pairs.extract(names[0][0]).mapped()[0];
        } else if (!names[0].empty() && !names[1].empty()) {
            for (const std::vector<std::string>& side : names) ambiguous.insert(side.begin(), side.end());
        }
    }
    return ambiguous;
}

// Colour is averaged as far as it shows, as a careful tool would, or black under alpha 0 would darken every rim.
Image reduced_texture(const Image& image, Filter reduce, Size size, Treatment treatment) {
    if (!image.has_alpha || image.premultiplied || treatment.alpha != AlphaUse::coverage)
        return reduced(image, reduce, size);
    treatment.spreads = true;
    return reduced(whole_image(upscaler(image, treatment).rows()), reduce, size);
}

void evaluate_file(const Path& path, Filter reduce, double scale, const std::vector<Contender>& methods,
                   const Judge& judge, std::span<Result> results) {
    std::vector<std::string> notes;
    Part part = std::move(read_upright_parts(path)[0]);
    if (Layout shown = part.image; shown.channels > shown.colors + shown.has_alpha) {
        notes.emplace_back("channels beyond colour and alpha are not scored");
        shown.channels = shown.colors + shown.has_alpha;
        part.image = whole_image(with_channels_of(shown, rows_of(part.image)));
    }
    part.hints.labels.clear();
    const Size size{static_cast<int>(part.image.width / scale), static_cast<int>(part.image.height / scale)};
    if (std::min(size.width, size.height) < 1) fail("too small to reduce; --exclude leaves it out");
    const Size full = Sizing{scale, {}}.of(size);
    const Image reference = cropped(part.image, {0, 0, full.width, full.height});
    part.image = {};
    part.hints.compression = {};  // reducing takes the blocks away
    const Treatment original = choose_treatment(reference, part.hints, {}, full);
    const Image small = reduced_texture(reference, reduce, size, original);
    std::optional<Rect> crop;
    for (size_t i = 0; i < methods.size(); ++i) {
        Result& result = results[i];
        std::tie(result.kind, result.width, result.height, result.notes) =
            std::tuple(name_of(original.kind), reference.width, reference.height, notes);
        Settings settings = methods[i].settings;
        settings.keeps_size = true;
        const auto start = std::chrono::steady_clock::now();
        const Image test = whole_image(upscaler(small, choose_treatment(small, part.hints, settings, full)).rows());
        result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        judge.score(reference, test, {original.kind == Kind::normal, original.alpha == AlphaUse::data}, result, crop);
    }
}

}  // namespace

Report compare(const Path& reference, const Path& test, const Judging& judging) {
    const std::array roots{reference, test};
    for (const Path& root : roots) {
        if (std::error_code problem; !exists(root, problem))
            fail("{}: cannot read: no such file or folder", root.string());
    }
    const bool folders = is_directory(reference);
    if (folders != is_directory(test)) fail<UsageError>("compare takes two files or two folders");
    std::map<std::string, std::array<Path, 2>> pairs;
    for (size_t side = 0; side < 2; ++side) {
        for (const Entry& entry : textures_in({roots[side]})) {
            if (!any_matches(judging.exclude, entry.relative))
                pairs[folders ? entry.relative.generic_string() : test.string()][side] = entry.path;
        }
    }
    const std::set<std::string> ambiguous = pair_by_stem(pairs);
    const Judge judge(judging, pairs.size(), pairs.size());
    Report report{"compare", "", {}};
    for (const auto& pair : pairs) {
        Result& result = report.results.emplace_back(Result{pair.first});
        or_fail({&result, 1}, [&] {
            if (ambiguous.contains(pair.first))
                fail("several files have this name but for the extension; --exclude all but one pair");
            compare_files(pair.second, judge, result);
        });
        apply_gates(judging.gates, result);
    }
    return report;
}

Report evaluate(const std::vector<Path>& inputs, Filter reduce, double scale, const std::vector<Contender>& methods,
                const Judging& judging) {
    std::vector<Entry> files = textures_in(inputs);
    std::erase_if(files, [&](const Entry& entry) { return any_matches(judging.exclude, entry.relative); });
    // Short names let a baseline hold when the folder moves. Where they are not unique, whole paths stand in.
    std::map<Path, int> uses;
    for (const Entry& entry : files) ++uses[entry.relative];
    const Judge judge(judging, files.size() * methods.size(), files.size());
    Report report{"evaluate", reduce == Filter::nearest ? "box" : name_of(reduce), {}, scale};
    for (const Entry& entry : files) {
        for (const Contender& method : methods)
            report.results.push_back(
                {(uses[entry.relative] > 1 ? entry.path : entry.relative).generic_string(), method.name});
        const std::span results = std::span(report.results).last(methods.size());
        or_fail(results, [&] { evaluate_file(entry.path, reduce, scale, methods, judge, results); });
        for (size_t i = 0; i < methods.size(); ++i) apply_gates(methods[i].gated ? judging.gates : Gates{}, results[i]);
    }
    return report;
}

}  // namespace texup
