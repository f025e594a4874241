#pragma once

#include <QTemporaryDir>

#include <filesystem>
#include <functional>
#include <span>

namespace parlor::test {

/// A temporary copy of a tiny checkpoint, to be edited.
class ModelCopy {
public:
    explicit ModelCopy(const std::filesystem::path& model);

    std::filesystem::path path() const { return folder_.path().toStdString(); }

    /// Applies a JSON merge patch to the text model's settings. A null removes a key.
    void patchConfig(std::string_view patch) const;

    /// Edits each tensor whose name holds `part`, and throws if there is none.
    void editTensors(std::string_view part, const std::function<void(std::span<float>)>& edit) const;

    /// Puts in the files that transformers 5 saves for the same model.
    void useResavedFiles() const;

    void storeAsFloat16() const;

    /// Moves every tensor to an address that leaves this remainder by 8.
    void misalignTensors(std::size_t remainder) const;

    /// For a checkpoint with room for the tokenizer and the template of `llama`.
    void addTokenizer() const;

private:
    QTemporaryDir folder_;
};

} // namespace parlor::test
