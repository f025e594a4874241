#include "tests/engine/models/model_copy.h"

#include "engine/base/fail.h"
#include "engine/formats/checkpoint.h"
#include "tests/engine/models/reference_run.h"
#include "tests/support/test_data.h"

#include <QFloat16>
#include <nlohmann/json.hpp>

#include <numeric>

namespace parlor::test {
namespace {

namespace fs = std::filesystem;

template <typename T>
std::string bytesOf(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Writes the folder's weights anew, as T.
template <typename T>
void rewriteTensors(const fs::path& folder, const std::function<void(std::string_view, std::span<float>)>& edit,
                    std::size_t remainder = 0) {
    nlohmann::json entries;
    std::string data;
    for (const Checkpoint checkpoint = openCheckpoint(folder); const auto& [name, tensor] : checkpoint.tensors) {
        std::vector<float> values(std::reduce(tensor.shape.begin(), tensor.shape.end(), 1UL, std::multiplies()));
        traits(tensor.type.value_or(WeightType::F32)).decode(tensor.bytes.data(), values.size(), values.data());
        edit(name, values);
        const std::size_t start = data.size();
        data += bytesOf(std::vector<T>(values.begin(), values.end()));
        entries[name] = {
            {"dtype", sizeof(T) == 2 ? "F16" : "F32"}, {"shape", tensor.shape}, {"data_offsets", {start, data.size()}}};
    }
    std::string header = entries.dump();
    header.resize((header.size() / 8 + 1) * 8 + remainder, ' ');
    writeFile(folder / "model.safetensors", bytesOf(std::vector<std::uint64_t>{header.size()}) + header + data);
}

void leaveAlone(std::string_view /*name*/, std::span<float> /*values*/) {}

} // namespace

ModelCopy::ModelCopy(const std::filesystem::path& model) {
    fs::copy(tinyModel(model), path(), fs::copy_options::recursive);
}

void ModelCopy::patchConfig(std::string_view patch) const {
    auto config = nlohmann::json::parse(readFile(path() / "config.json"));
    (config.contains("text_config") ? config["text_config"] : config).merge_patch(nlohmann::json::parse(patch));
    writeFile(path() / "config.json", config.dump(1));
}

void ModelCopy::editTensors(std::string_view part, const std::function<void(std::span<float>)>& edit) const {
    bool found = false;
    rewriteTensors<float>(path(), [&](std::string_view name, std::span<float> values) {
        if (name.find(part) != std::string_view::npos) {
            edit(values);
            found = true;
        }
    });
    if (!found)
        fail("No tensor's name holds {}.", part);
}

void ModelCopy::useResavedFiles() const {
    // MinGW's fs::copy refuses to overwrite.
    for (const fs::path& file : fs::directory_iterator(path() / "resaved"))
        writeFile(path() / file.filename(), readFile(file));
}

void ModelCopy::storeAsFloat16() const {
    rewriteTensors<qfloat16>(path(), leaveAlone);
}

void ModelCopy::misalignTensors(std::size_t remainder) const {
    rewriteTensors<float>(path(), leaveAlone, remainder);
}

void ModelCopy::addTokenizer() const {
    for (const char* name : {"tokenizer.json", "tokenizer_config.json"})
        fs::copy_file(tinyModel("llama") / name, path() / name, fs::copy_options::overwrite_existing);
}

} // namespace parlor::test
