#include "app/inference/api_service.h"

#include "app/inference/engine_worker.h"

#include <spdlog/spdlog.h>

namespace parlor::app {

class ApiService::Stepper final : public Job {
public:
    explicit Stepper(ApiService& service) : Job(Urgency::Api), service_(service) { service_.isScheduled_ = true; }
    ~Stepper() override { service_.isScheduled_ = false; }

    bool step() override { return !service_.step(); }

private:
    ApiService& service_;
};

ApiService::ApiService(EngineWorker& worker)
    : worker_(worker), queue_([this] {
          worker_.interruptions().announce();
          QMetaObject::invokeMethod(
              &worker_,
              [this] {
                  worker_.interruptions().arrive();
                  schedule();
              },
              Qt::QueuedConnection);
      }) {}

void ApiService::release() {
    runner_.setModel(nullptr);
    engine_ = nullptr;
    // A request may have been waiting for the model that it named.
    schedule();
}

void ApiService::resume() {
    const auto& model = worker_.slot().describe();
    queue_.setLoadedModel(model ? model->info.name : "");
    schedule();
}

void ApiService::schedule() {
    if (!isScheduled_ && !runner_.isIdle())
        worker_.add(std::make_unique<Stepper>(*this));
}

bool ApiService::step() {
    ModelSlot& slot = worker_.slot();
    try {
        if (slot.isAsleep())
            worker_.wake({});
    } catch (const std::exception& error) {
        spdlog::warn("{}", error.what()); // The request is told that no model is loaded.
    }
    if (const auto& model = slot.describe(); model && slot.engine() != engine_) {
        engine_ = slot.engine();
        runner_.setModel(slot.engine(), {.load = {.compute = model->setup.compute, .threads = slot.threads().reading},
                                         .session = {.context = model->capacity, .cache = model->setup.cache}});
    }
    runner_.setSpeculate(worker_.preferences().speculate);
    return runner_.step();
}

} // namespace parlor::app
