#pragma once

#include "engine/formats/checkpoint.h"
#include "engine/stages/stage.h"

namespace parlor {

/// Layers on a device of this process.
class DeviceStage final : public Stage {
public:
    /// The model has been built from the checkpoint, with its weights on the device. Both must outlive this. Throws
    /// FileChanged unless what has been read so far was the checkpoint's.
    DeviceStage(Device& device, const Checkpoint& checkpoint, Model model);

    const ModelSpec& spec() const { return model_.spec; }

    std::unique_ptr<CacheStore> makeCaches(const CacheOptions& options) override {
        return forward_.makeCaches(options);
    }
    bool run(const StagedBatch& batch, std::vector<float>& hidden, const std::stop_token& stop) override;

    /// For rows that another stage has brought through the last layer.
    std::vector<float> logitsOf(std::span<const float> hidden);

private:
    void checkFiles() const;

    Device& device_;
    const Checkpoint& checkpoint_;
    Model model_;
    Forward forward_{model_, device_};
};

} // namespace parlor
