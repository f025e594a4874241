#pragma once

#include "app/scheduler/model_setup.h"

#include <QCoro/QCoroTask>
#include <QObject>
#include <QVariantList>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// The CPU and the GPUs, as the settings and the status bar show them.
class DeviceList : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by ModelController")

    /// Each has its `setting`, `name`, `details` and `problem`, the loaded model's `reading` and `writing` speeds or 0,
    /// and whether it `isUsable` and `isInUse`.
    Q_PROPERTY(QVariantList rows READ rows NOTIFY changed)
    Q_PROPERTY(bool looking MEMBER isLooking_ NOTIFY changed)
    /// Why there are no GPUs among them.
    Q_PROPERTY(QString absence READ absence NOTIFY changed)
    /// "CPU", "GPU" or "CPU + GPU"; empty without a model.
    Q_PROPERTY(QString inUse READ inUse NOTIFY changed)
    Q_PROPERTY(bool shared READ isShared NOTIFY changed)

public:
    explicit DeviceList(std::function<DeviceWish()> wish) : wish_(std::move(wish)) {}

    /// Starts the drivers to list the GPUs, which nothing but the settings needs.
    Q_INVOKABLE void look() { findGpus(); }
    void setModel(const std::optional<LoadedModel>& model);

    QVariantList rows() const;
    QString absence() const;
    QString inUse() const;
    bool isShared() const { return model_ && model_->gpu && model_->usesCpu(); }

signals:
    void changed();

private:
    QCoro::Task<> findGpus();
    bool usesCpu() const;

    std::function<DeviceWish()> wish_;
    std::optional<LoadedModel> model_;
    std::vector<GpuInfo> gpus_;
    bool isLooking_ = false;
};

} // namespace parlor::app
