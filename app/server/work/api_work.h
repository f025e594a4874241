#pragma once

#include "app/scheduler/scheduler.h"
#include "app/server/work/api_embedding.h"
#include "app/server/work/api_reply.h"

#include <deque>

namespace parlor::server {

/// The one task that answers all of the API's requests, for as long as there are any. They start in the order that they
/// came, and each step takes every reply of a model through one forward call.
class ApiWork final : public app::Task {
public:
    /// Adds the task too, if there is none.
    static void enqueue(app::Scheduler& scheduler, const std::shared_ptr<Serving>& serving,
                        std::shared_ptr<Ticket> ticket);

    ApiWork(app::Scheduler& scheduler, std::shared_ptr<Serving> serving);

    State step() override;
    bool outlivesModel() const override { return !isReplying(); }
    /// Fails the replies that have started. Another task takes over the rest.
    void abandon() override;

private:
    struct Waiting {
        std::shared_ptr<Ticket> ticket;
        std::size_t nextChoice = 0;
    };

    /// On that model, or on any.
    bool isReplying(const app::RunningModel* model = nullptr) const;
    void dropFinished();
    void admit();
    /// Returns whether it did any work.
    bool startSome();
    /// Returns false if later requests have to wait for it.
    bool start(ApiReply& reply);
    /// Null while it loads, or has to wait for the replies of the model whose place it takes.
    app::RunningModel* findModel(const ApiReply& reply);
    void stepTogether(app::RunningModel& model);
    /// Has it loaded anew, and its replies start again if they can.
    void reload(const app::RunningModel& model, const FileChanged& change);

    app::Scheduler& scheduler_;
    app::Models& models_;
    std::shared_ptr<Serving> serving_;
    std::deque<Waiting> waiting_;
    std::list<ApiReply> replies_; ///< Started or about to be, in their order.
    std::list<ApiEmbedding> embeddings_;
};

} // namespace parlor::server
