#include "app/controllers/device_list.h"

#include "app/library/core/support.h"

#include <QCoro/QCoroFuture>
#include <QPointer>
#include <QtConcurrentRun>

namespace parlor::app {

void DeviceList::setModel(const std::optional<LoadedModel>& model) {
    model_ = model;
    emit changed();
}

QCoro::Task<> DeviceList::findGpus() {
    if (std::exchange(isLooking_, true))
        co_return;
    emit changed();
    const QPointer self(this);
    const auto list = [chooser = DeviceChooser(wish_())] { return chooser.list(); };
    std::vector<GpuInfo> found = co_await QtConcurrent::run(list);
    if (!self)
        co_return;
    gpus_ = std::move(found);
    isLooking_ = false;
    emit changed();
}

QVariantList DeviceList::rows() const {
    QVariantList rows;
    const auto add = [&](const std::string& identity, const std::string& problem, QVariantMap row) {
        const DeviceFinding found =
            model_ && model_->deviceFindings.contains(identity) ? model_->deviceFindings.at(identity) : DeviceFinding();
        row.insert({{"problem", QString::fromStdString(problem.empty() ? found.problem : problem)},
                    {"isUsable", problem.empty()},
                    {"reading", found.speeds.reading},
                    {"writing", found.speeds.writing}});
        rows << row;
    };
    add(cpuIdentity, {},
        {{"setting", "cpu"},
         {"name", tr("CPU")},
         {"details", defaultThreads() == 1 ? tr("1 core") : tr("%1 cores").arg(defaultThreads())},
         {"isInUse", usesCpu()}});
    for (const GpuInfo& gpu : gpus_) {
        const QString name = QString::fromStdString(gpu.name);
        const QString kind = gpu.kind == GpuInfo::Kind::Discrete
                                 ? tr("Graphics card with %1 free").arg(describeSize(gpu.freeBytes))
                             : gpu.kind == GpuInfo::Kind::Integrated ? tr("Integrated GPU")
                                                                     : tr("Emulated on the CPU, and far slower");
        add(gpu.identity(), gpu.problem,
            {{"setting", name},
             {"name", name},
             {"details", gpu.driver.empty() ? kind : kind + " · " + QString::fromStdString(gpu.driver)},
             {"isInUse", model_ && model_->gpu && model_->gpu->gpu.index == gpu.index}});
    }
    return rows;
}

QString DeviceList::absence() const {
    if (isLooking_ || !gpus_.empty())
        return {};
    return DeviceChooser(wish_()).hasListingCrashed()
               ? tr("Parlor closed unexpectedly while it looked for GPUs. Measure again to try once more.")
               : tr("No GPU was found. Parlor needs a driver for Vulkan 1.2.");
}

QString DeviceList::inUse() const {
    return !model_ ? QString() : !model_->gpu ? tr("CPU") : usesCpu() ? tr("CPU + GPU") : tr("GPU");
}

bool DeviceList::usesCpu() const {
    return model_ && model_->usesCpu();
}

} // namespace parlor::app
