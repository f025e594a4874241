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
    runner_.release();
    // A request may have been waiting for the model that it named.
    schedule();
}

void ApiService::resume() {
    const auto& model = worker_.slot().describe();
    queue_.setLoadedModel(model ? model->info.name : "");
    if (model)
        files_.emplace(model->info.path);
    schedule();
}

void ApiService::schedule() {
    if (!isScheduled_ && !runner_.isIdle())
        worker_.add(std::make_unique<Stepper>(*this));
}

bool ApiService::step() {
    const server::Job* job = runner_.takeJob();
    if (job == nullptr)
        return false;
    if (!runner_.isReplying()) {
        // Requests may keep coming, and background work gets no turn while they do.
        if (!worker_.tidyCaches())
            return true;
        try {
            prepareFor(*job);
        } catch (const std::exception& error) {
            spdlog::warn("{}", error.what());
            runner_.refuse(error.what());
            return true;
        }
    }
    return runner_.step();
}

void ApiService::prepareFor(const server::Job& job) {
    ModelSlot& slot = worker_.slot();
    const auto& model = slot.describe();
    if (model && job.isFor(model->info))
        worker_.wake({});
    const server::RunChoices choices =
        model ? server::RunChoices{model->setup.compute, {.context = model->capacity, .cache = model->setup.cache}}
              : queue_.choices();
    runner_.setSetup({.load = {.compute = choices.compute, .threads = slot.threads().reading},
                      .session = choices.session,
                      .speculate = worker_.preferences().speculate});
    if (Engine* engine = slot.engine(); engine != nullptr && !runner_.hasModel())
        runner_.setModel(*engine, files_ ? *files_ : server::ModelFiles(engine->info().path));
}

} // namespace parlor::app
