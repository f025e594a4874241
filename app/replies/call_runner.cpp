#include "app/replies/call_runner.h"

#include <QCoro/QCoroFuture>
#include <QElapsedTimer>
#include <QtConcurrent/QtConcurrentRun>

namespace parlor::app {
namespace {

/// One without a name if the model was shown none such.
Tool toolOf(const CallRunner::Job& job, const ToolUse& call) {
    const auto found = std::ranges::find(job.tools, call.name, &Tool::name);
    return found != job.tools.end() ? *found : Tool();
}

/// Decoding its pictures may take seconds.
ToolUse withResult(ToolUse call, const ToolResult& result, const SearchRequest& room,
                   const std::optional<Eyesight>& eyesight) {
    QString notes;
    for (const PictureFile& picture : result.pictures) {
        const int tokens = eyesight ? eyesight->costOf(picture.forModel(Detail::Standard)).tokens : 0;
        if (room.stop.stop_requested() || call.pictureTokens + tokens > room.tokens * 7 / 8) {
            notes += "\n[A picture, for which the context has no room]";
            continue;
        }
        // A damaged one would fail every later reply of the chat.
        try {
            picture.decode({64, 64});
            call.pictures << picture;
            call.pictureTokens += tokens;
        } catch (const BadPicture&) {
            notes += "\n[A damaged picture]";
        }
    }
    const QString text = shortened(result.text, room.tokens - call.pictureTokens, room.count);
    call.state = result.isError ? ToolUse::State::Failed : ToolUse::State::Done;
    call.result = text + notes;
    call.wholeLength = text == result.text ? 0 : result.text.size();
    return call;
}

} // namespace

/// The reply's parts may be copied during a wait, so its call is looked up again after each.
QCoro::Task<> CallRunner::run(Job job) {
    const std::stop_token stop = job.search.stop;
    const auto call = [&job] { return job.chat->at(job.reply).openCall(); };
    while (call() != nullptr) {
        const Tool tool = toolOf(job, *call());
        const int number = call()->number;
        call()->server = tool.server;
        call()->state = tools_.needsConsent(tool) ? ToolUse::State::Asking : ToolUse::State::Running;
        emit callChanged(job.reply);
        while (call() != nullptr && call()->number == number && call()->state == ToolUse::State::Asking) {
            const QFuture<void> answered = QtFuture::connect(this, &CallRunner::woken);
            co_await answered;
            if (stop.stop_requested())
                co_return;
        }
        if (call() == nullptr || call()->number != number)
            continue;

        ToolResult result{.text = "There is no such tool.", .isError = true};
        if (!tool.name.isEmpty()) {
            auto show = [this, job, number, shown = QElapsedTimer()](const ToolProgress& progress) mutable {
                ToolUse* running = job.search.stop.stop_requested() ? nullptr : job.chat->at(job.reply).openCall();
                if (running == nullptr || running->number != number || (shown.isValid() && !shown.hasExpired(100)))
                    return;
                shown.start();
                running->progress = progress.fraction;
                running->progressText = progress.message.left(200).simplified();
                emit callChanged(job.reply);
            };
            QCoro::Task<ToolResult> running = tools_.run(tool, call()->arguments, job.search, show);
            result = co_await running;
            if (stop.stop_requested())
                co_return;
        }
        const QFuture<ToolUse> fitting = QtConcurrent::run(withResult, *call(), result, job.search, job.eyesight);
        const ToolUse ended = co_await fitting;
        if (stop.stop_requested())
            co_return;
        *call() = ended;
        emit callChanged(job.reply);
    }
}

void CallRunner::answer(const Job& job, int call, Consent consent) {
    ToolUse* asking = job.chat->at(job.reply).openCall();
    if (asking == nullptr || asking->number != call || asking->state != ToolUse::State::Asking)
        return;
    asking->state = consent == Once || consent == Always ? ToolUse::State::Running : ToolUse::State::Denied;
    if (consent == Always)
        tools_.servers().setAlwaysAllowed(toolOf(job, *asking), true);
    emit callChanged(job.reply);
    wake();
}

} // namespace parlor::app
