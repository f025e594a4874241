#include "app/history/left_out.h"

#include <QLocale>

namespace parlor::app {
namespace {

/// These are what the user would go back for, so each has a line, and more are named.
bool isGrave(LeftOut::Kind kind) {
    return kind == LeftOut::UnreadableChat || kind == LeftOut::UnreadableMessage || kind == LeftOut::OversizedChat ||
           kind == LeftOut::UnreadableFile;
}

} // namespace

void LeftOut::add(Kind kind, const QString& name, const QString& cause) {
    Tally& tally = tallies_[kind];
    ++tally.count;
    QString line = name.left(120).simplified();
    if (line.isEmpty())
        line = tr("(no name)");
    if (!cause.isEmpty())
        line += ": " + cause.left(400).simplified();
    if (tally.names.contains(line))
        return;
    if (tally.names.size() < (isGrave(kind) ? 500 : 30))
        tally.names << line;
    else
        tally.hasMoreNames = true;
}

QString LeftOut::description() const {
    QStringList paragraphs;
    for (const auto& [kind, tally] : tallies_.asKeyValueRange()) {
        QStringList names = tally.names;
        if (tally.hasMoreNames)
            names << tr("and more");
        paragraphs << tr("%1: %2").arg(headingOf(kind), QLocale().toString(tally.count)) + u'\n' +
                          (isGrave(kind) ? "• " + names.join("\n• ") : names.join(" · "));
    }
    return paragraphs.join("\n\n");
}

QString LeftOut::headingOf(Kind kind) {
    switch (kind) {
    case UnreadableChat:
        return tr("Chats that could not be read");
    case UnreadableMessage:
        return tr("Messages that could not be read");
    case OversizedChat:
        return tr("Chats that are in the archive, but too large to import again");
    case EmptyChat:
        return tr("Chats left out because they have no messages");
    case MissingFile:
        return tr("Pictures and files that the export names but does not hold");
    case UnreadableFile:
        return tr("Files that could not be read");
    case Recording:
        return tr("Recordings left out, whose transcripts were kept");
    case ToolResult:
        return tr("Results of searches and other tools left out");
    case UnknownContent:
        return tr("Pieces of messages left out because Parlor does not know their kind");
    case HiddenMessage:
        return tr("Hidden notes to the model left out");
    case Citation:
        return tr("Citations left out because the export lacks their source");
    case LostPlace:
        return tr("Messages kept as branches at the start, because the message before them is missing");
    case ProjectLink:
        return tr("Chats put in no project, because the export does not describe theirs");
    case ProjectFile:
        return tr("Projects' documents left out, which you can add again as sources");
    case MissingSource:
        return tr("Projects' sources that are not on this computer");
    case Setting:
        return tr("Chats' settings left out");
    case OtherData:
        return tr("Other parts of the export left out");
    }
    return {};
}

} // namespace parlor::app
