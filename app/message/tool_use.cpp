#include "app/message/tool_use.h"

#include "app/documents/attachment.h"
#include "app/message/fenced.h"
#include "app/tools/tool.h"

#include <QJsonDocument>

namespace parlor::app {
namespace {

const QStringList& callStateNames() {
    static const QStringList names{"waiting", "asking", "running", "done",
                                   "failed",  "denied", "skipped", "interrupted"};
    return names;
}

/// Changes only the space between JSON's tokens, where a parser would also round numbers and merge keys.
QString withALineForEachKey(const QString& json) {
    QString lines;
    int depth = 0;
    bool isInString = false;
    for (qsizetype at = 0; at < json.size(); ++at) {
        const QChar character = json[at];
        if (isInString && character == u'\\') {
            lines += json.mid(at++, 2);
        } else if (isInString || character == u'"') {
            isInString = isInString != (character == u'"');
            lines += character;
        } else if (!character.isSpace()) {
            depth += character == u'{' || character == u'[' ? 1 : character == u'}' || character == u']' ? -1 : 0;
            lines += character;
            if (character == u',' || character == u':')
                lines += character == u',' && depth == 1 ? "\n " : " ";
        }
    }
    return lines;
}

} // namespace

void ToolUse::close() {
    if (isOpen())
        state = state == State::Running ? State::Interrupted : State::Skipped;
}

QString ToolUse::shownName() const {
    return withVisibleControls(name, false);
}

QString ToolUse::shownArguments() const {
    return withVisibleControls(withALineForEachKey(arguments), true);
}

QString ToolUse::stateName() const {
    return callStateNames()[static_cast<int>(state)];
}

QString ToolUse::outcome() const {
    switch (state) {
    case State::Waiting:
    case State::Asking:
        return QObject::tr("waiting");
    case State::Running:
        return progressText.isEmpty() ? QObject::tr("running…") : progressText;
    case State::Failed:
        return QObject::tr("failed");
    case State::Denied:
        return QObject::tr("denied");
    case State::Skipped:
        return QObject::tr("not run");
    case State::Interrupted:
        return QObject::tr("cut short, and may have taken effect");
    case State::Done:
        break;
    }
    return wholeLength > 0 ? QObject::tr("shortened from %L1 characters, to fit the context").arg(wholeLength)
                           : QString();
}

QString ToolUse::resultForModel() const {
    if (state == State::Done)
        return result;
    if (state == State::Failed)
        return "Error: " + result;
    if (state == State::Interrupted)
        return "Error: The call was cut short. It may or may not have taken effect.";
    return state == State::Denied ? "Error: The user did not allow this call, so it was not run."
                                  : "Error: The call was not run.";
}

QString ToolUse::markdown() const {
    return fenced(shownArguments()) + "\n\n" + fenced(resultForModel());
}

QVariantList ToolUse::pictureVariants() const {
    Attachments files;
    for (const PictureFile& picture : pictures)
        files << Attachment::from(QObject::tr("Picture %L1").arg(files.size() + 1), picture);
    return toVariants(files);
}

QJsonObject ToolUse::details() const {
    return {{"number", number},          {"round", round},         {"id", id},
            {"server", server},          {"arguments", arguments}, {"state", stateName()},
            {"wholeLength", wholeLength}};
}

ToolUse ToolUse::from(const QString& name, const QString& result, const QJsonObject& details) {
    ToolUse use{.number = details["number"].toInt(),
                .round = details["round"].toInt(),
                .id = details["id"].toString(),
                .name = name,
                .server = details["server"].toString(),
                .arguments = details["arguments"].toString("{}"),
                .state =
                    static_cast<State>(std::max<qsizetype>(callStateNames().indexOf(details["state"].toString()), 0)),
                .result = result,
                .wholeLength = details["wholeLength"].toInteger()};
    use.close();
    // No template could write any other, and each later reply would fail.
    if (!QJsonDocument::fromJson(use.arguments.toUtf8()).isObject())
        use.arguments = "{}";
    return use;
}

} // namespace parlor::app
