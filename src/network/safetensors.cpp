#include "network/safetensors.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace texup {
namespace {

using nlohmann::json;
static_assert(std::endian::native == std::endian::little, "safetensors are copied as they lie in memory");

constexpr size_t length_bytes = 8;
constexpr size_t max_header_bytes = size_t{1} << 20, max_file_bytes = size_t{1} << 30;

// `unclaimed` counts down the data, so that tensors which share bytes cannot multiply the memory taken.
Tensor parse_tensor(const std::string& name, const json& entry, ByteView data, size_t& unclaimed) {
    if (entry.at("dtype") != "F32") fail("tensor '{}' is not of 32-bit floats", name);
    Tensor tensor{entry.at("shape").get<std::vector<size_t>>(), {}};
    const auto [begin, end] = entry.at("data_offsets").get<std::array<size_t, 2>>();
    if (end > data.size()) fail("the file is cut short: tensor '{}' ends past it", name);
    double bytes = sizeof(float);  // a double cannot wrap round
    for (const size_t side : tensor.shape) bytes *= static_cast<double>(side);
    if (begin > end || bytes != static_cast<double>(end - begin) || end - begin > unclaimed) {
        fail("tensor '{}' does not fit its place in the file", name);
    }
    unclaimed -= end - begin;
    tensor.values.resize((end - begin) / sizeof(float));
    std::ranges::copy(data.subspan(begin, end - begin), reinterpret_cast<uint8_t*>(tensor.values.data()));
    if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
        fail("tensor '{}' holds NaN or infinity", name);
    }
    return tensor;
}

}  // namespace

const std::string& TensorFile::text(const std::string& key) const {
    const auto found = metadata.find(key);
    if (found == metadata.end()) fail("its metadata lacks '{}'", key);
    return found->second;
}

int TensorFile::number(const std::string& key) const {
    const std::string& digits = text(key);
    int value = 0;
    const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (problem != std::errc{} || end != digits.data() + digits.size()) fail("its '{}' is not a whole number", key);
    return value;
}

const std::vector<float>& TensorFile::values(const std::string& name, const std::vector<size_t>& shape) const {
    const auto found = tensors.find(name);
    if (found == tensors.end()) fail("tensor '{}' is missing", name);
    if (found->second.shape != shape) {
        fail("tensor '{}' has shape [{}], not [{}]", name, fmt::join(found->second.shape, ", "),
             fmt::join(shape, ", "));
    }
    return found->second.values;
}

TensorFile parse_tensors(ByteView bytes) {
    uint64_t length = 0;
    if (bytes.size() <= length_bytes) fail("the file is empty or cut short");
    std::memcpy(&length, bytes.data(), length_bytes);
    if (bytes[length_bytes] != '{' || length > max_header_bytes) fail("not a safetensors file");
    if (length > bytes.size() - length_bytes) fail("the file is cut short inside its header");
    const ByteView data = bytes.subspan(length_bytes + length);
    size_t unclaimed = data.size();
    TensorFile file;
    try {
        const json header = json::parse(text_of(bytes.subspan(length_bytes, length)));
        for (const auto& item : header.items()) {
            if (item.key() == "__metadata__") {
                item.value().get_to(file.metadata);
            } else {
                file.tensors[item.key()] = parse_tensor(item.key(), item.value(), data, unclaimed);
            }
        }
    } catch (const json::exception&) {
        fail("its safetensors header is damaged");
    }
    return file;
}

TensorFile read_tensors(const Path& path) {
    std::error_code reported_by_read;
    if (const auto size = std::filesystem::file_size(path, reported_by_read);
        !reported_by_read && size > max_file_bytes) {
        fail("the file is larger than 1 GB, the limit for weights");
    }
    return parse_tensors(read_file(path));
}

Bytes serialise(const TensorFile& file) {
    json header = {{"__metadata__", file.metadata}};
    size_t end = 0;
    for (const auto& [name, tensor] : file.tensors) {
        const size_t begin = std::exchange(end, end + tensor.values.size() * sizeof(float));
        header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, end}}};
    }
    std::string text = header.dump();
    text.resize((text.size() + 7) / 8 * 8, ' ');
    const uint64_t length = text.size();
    Bytes bytes(length_bytes + length + end);
    std::memcpy(bytes.data(), &length, length_bytes);
    uint8_t* next = std::ranges::copy(bytes_of(text), bytes.data() + length_bytes).out;
    for (const auto& [name, tensor] : file.tensors) {
        next = std::copy_n(reinterpret_cast<const uint8_t*>(tensor.values.data()), tensor.values.size() * sizeof(float),
                           next);
    }
    return bytes;
}

}  // namespace texup
