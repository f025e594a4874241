#include "app/chat/tool_choice.h"

#include "app/chat/chat.h"
#include "app/controllers/model_controller.h"

namespace parlor::app {

ToolChoice::ToolChoice(Chat& chat, ChatStore& store, const ModelController& models)
    : chat_(chat), store_(store), models_(models), tools_(chat.replies().tools()) {
    connect(&tools_.servers(), &ToolServers::changed, this, &ToolChoice::changed);
    connect(&chat, &Chat::modelChanged, this, &ToolChoice::changed);
    connect(&chat, &Chat::projectChanged, this, &ToolChoice::changed);
    connect(&chat, &Chat::branchStepped, this, &ToolChoice::askingChanged);
    connect(&chat, &Chat::messageFound, this, &ToolChoice::askingChanged);
    connect(&chat, &Chat::replyChanged, this, &ToolChoice::askingChanged);
    connect(&chat, &Chat::replyingChanged, this, &ToolChoice::askingChanged);
}

QStringList ToolChoice::keys() const {
    return chat_.find(chat_.id())->tools;
}

void ToolChoice::choose(const QString& key, bool chosen) {
    const std::shared_ptr<Conversation> chat = chat_.find(chat_.id());
    chat->tools.removeAll(key);
    if (chosen) {
        chat->tools << key;
        tools_.list({key}, {});
    }
    store_.save(*chat);
    emit changed();
}

bool ToolChoice::prepare() {
    if (areKnown())
        return true;
    tools_.list(keys(), {});
    return false;
}

void ToolChoice::answer(int row, int call, CallRunner::Consent consent) {
    chat_.replies().answerCall(chat_.messages()->messages().value(row).id, call, consent);
}

void ToolChoice::showAskingReply() {
    if (const auto [chat, reply] = askingElsewhere(); chat != 0)
        chat_.open(chat, reply);
}

std::pair<ChatId, MessageId> ToolChoice::askingElsewhere() const {
    for (const auto& asking : chat_.replies().asking())
        if (chat_.messages()->rowOf(asking.second) < 0)
            return asking;
    return {};
}

int ToolChoice::chosenCount() const {
    QStringList offered;
    for (const Tool& tool : ChatTools::builtIn())
        offered << tool.name;
    for (const QString& server : tools_.servers().names())
        offered << ChatTools::keyOf(server);
    return static_cast<int>(std::ranges::count_if(keys(), [&](const QString& key) { return offered.contains(key); }));
}

/// A template has a few words of its own around them.
int ToolChoice::tokensOf(const QStringList& keys) const {
    const std::string definitions = definitionsOf(tools_.known(keys));
    return definitions.empty() ? 0 : chat_.counter().function()(QString::fromStdString(definitions));
}

QString ToolChoice::caution() const {
    // No more than that is safe from being forgotten.
    return models_.isLoaded() && tokensOf(keys()) > models_.capacity() / 2
               ? tr("These take over half of the context, so the model may forget some. Choose fewer, or raise the "
                    "context in More settings.")
               : QString();
}

QVariantList ToolChoice::options() const {
    QVariantList options;
    const auto add = [&](const QString& key, const QString& name, const QString& description, bool failed = false) {
        const int tokens = tokensOf({key});
        options << QVariantMap{{"key", key},
                               {"name", name},
                               {"description", description},
                               {"cost", tokens > 0 ? tr("about %L1 tokens").arg(tokens) : QString()},
                               {"chosen", keys().contains(key)},
                               {"failed", failed}};
    };
    add("calculate", tr("Arithmetic"), tr("Exact, with numbers of any size."));
    add("current_time", tr("Date and time"), tr("Here, or in any time zone."));
    if (chat_.project() != 0 || keys().contains(ChatTools::projectSearch))
        add(ChatTools::projectSearch, tr("Search of the project"),
            tr("The model searches when it wants to, and gets no passages unasked."));
    for (const QString& server : tools_.servers().names()) {
        const ServerStatus status = tools_.servers().statusOf(server);
        QStringList names;
        for (const Tool& tool : status.tools)
            names << tool.name;
        const bool failed = status.state == ServerStatus::State::Failed;
        add(ChatTools::keyOf(server), server,
            failed                                                            ? status.problem
            : status.state == ServerStatus::State::Starting                   ? tr("Starting…")
            : status.state == ServerStatus::State::Stopped && names.isEmpty() ? tr("It starts when you choose it.")
                                                                              : names.join(", "),
            failed);
    }
    return options;
}

} // namespace parlor::app
