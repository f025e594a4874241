#include "engine/stages/device_stage.h"

namespace parlor {

DeviceStage::DeviceStage(Device& device, const Checkpoint& checkpoint, Model model)
    : device_(device), checkpoint_(checkpoint), model_(std::move(model)) {
    checkFiles();
}

bool DeviceStage::run(const StagedBatch& batch, std::vector<float>& hidden, const std::stop_token& stop) {
    device_.setThreads(batch.threads);
    const Device::Scope scope(device_);
    std::optional<Tensor> rows = forward_.runLayers(batch.segments, hidden, stop);
    if (rows && model_.held.end == spec().layers.size())
        rows = forward_.giveFinalRows(batch.segments, *rows);
    if (rows && !batch.logits.empty()) {
        forward_.computeLogits(*rows, batch.logits, batch.shortlist);
    } else if (rows) {
        hidden.resize(rows->rows * rows->width);
        device_.read(*rows, hidden);
    }
    // Before the batch is committed, so that nothing made of other bytes reaches the cache.
    checkFiles();
    return rows.has_value();
}

std::vector<float> DeviceStage::logitsOf(std::span<const float> hidden) {
    const Device::Scope scope(device_);
    const Tensor rows = device_.makeTensor(hidden.size() / spec().width, spec().width);
    device_.write(hidden, rows);
    std::vector<float> logits(rows.rows * spec().vocabulary);
    forward_.computeLogits(rows, logits);
    checkFiles();
    return logits;
}

void DeviceStage::checkFiles() const {
    for (const auto& file : checkpoint_.files)
        file->checkUnchanged();
}

} // namespace parlor
