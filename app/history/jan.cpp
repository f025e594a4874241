#include "app/history/jan.h"

#include "app/history/foreign_chat.h"
#include "app/history/history_reading.h"
#include "app/history/json_reading.h"

#include <QBuffer>
#include <QJsonArray>

namespace parlor::app {
namespace {

class JanThread {
public:
    explicit JanThread(HistoryReading& reading) : reading_(reading) {}

    void readThread(const QJsonObject& thread);
    void readMessages(const QByteArray& lines);
    void bring();

    QString title() const { return foreign_.chat.title; }

private:
    void readMessage(const QJsonObject& message);
    void readContent(const QJsonValue& part, ForeignNode& node, QStringList& fileNames);
    void place(ForeignNode node, const QJsonValue& parent);
    QString activeLeaf() const;

    HistoryReading& reading_;
    ForeignChat foreign_{"jan", {}};
    QString model_;
    Project project_;
    QString lastQuestion_;
    /// These two go by the id of the parent, which is empty for the first messages.
    QHash<QString, QString> chosenChildren_;
    QHash<QString, QString> lastChildren_;
};

/// Jan lists a question's documents at its end, for the model. Takes that list off, and returns their names.
QStringList takeFileNames(QString& text) {
    const qsizetype start = text.lastIndexOf("[ATTACHED_FILES]");
    if (start < 0 || !QStringView(text).trimmed().endsWith(u"[/ATTACHED_FILES]"))
        return {};
    QStringList names;
    for (const QString& line : text.sliced(start).split(u'\n'))
        if (line.contains(", name: "))
            names << line.section(", name: ", 1).section(", type: ", 0, 0).section(", size: ", 0, 0);
    text = text.first(start).trimmed();
    return names;
}

void JanThread::readThread(const QJsonObject& thread) {
    const QJsonValue metadata = thread["metadata"];
    const QJsonValue assistant = thread["assistants"][0];
    foreign_.id = thread["id"].toVariant().toString();
    foreign_.systemPrompts << assistant["instructions"].toString();
    Conversation& chat = foreign_.chat;
    chat.title = metadata["title"].toString(thread["title"].toString());
    chat.created = timeIn(thread["created"]);
    chat.updated = timeIn(thread["updated"]);
    chat.pinned = metadata["is_favorite"].toBool() || thread["isFavorite"].toBool();
    model_ = assistant["model"]["id"].toString(thread["model"]["id"].toString(assistant["model"].toString()));
    project_.name = metadata["project"]["name"].toString().simplified();
    project_.uid = "jan/" + metadata["project"]["id"].toString(project_.name);
    chosenChildren_.insert({}, metadata["activeRootId"].toString());
}

void JanThread::readMessages(const QByteArray& lines) {
    QBuffer file;
    file.setData(lines);
    file.open(QIODevice::ReadOnly);
    for (qsizetype number = 1; !file.atEnd(); ++number) {
        limits::check("It", number, mostForeignNodes, "lines");
        if (const QByteArray line = file.readLine().trimmed(); !line.isEmpty())
            reading_.attempt(LeftOut::UnreadableMessage,
                             LeftOut::tr("%1, line %2").arg(title(), QString::number(number)),
                             [&] { readMessage(parseForeignJson(line)); });
    }
}

void JanThread::readMessage(const QJsonObject& message) {
    const QString role = message["role"].toString();
    const QJsonValue metadata = message["metadata"];
    if (foreign_.id.isEmpty())
        foreign_.id = message["thread_id"].toString();
    ForeignNode node{.id = message["id"].toVariant().toString(),
                     .role = roleNamed(role),
                     .created = std::max(timeIn(message["created_at"]), timeIn(message["created"]))};
    node.details.model = metadata["modelId"].toString(message["model"].toString(model_));
    node.details.tokensPerSecond = metadata["tokenSpeed"]["tokenSpeed"].toDouble();
    if (message["status"].toString("ready") != "ready")
        node.state = ReplyState::Stopped;

    QStringList fileNames;
    for (const QJsonValue part : message["content"].toArray(QJsonArray{message["content"]}))
        readContent(part, node, fileNames);
    for (const QJsonValue file : metadata["inline_file_contents"].toArray()) {
        node.attachments << reading_.attachText(file["name"].toString(), file["content"].toString());
        fileNames.removeOne(file["name"].toString());
    }
    for (const QString& name : std::as_const(fileNames))
        node.attachments << reading_.attachMissing(name);
    for (const QJsonValue call : metadata["tool_calls"].toArray()) {
        const QJsonValue function = call["tool"]["function"];
        node.addToolCall(function["name"].toString(), function["arguments"]);
        reading_.leftOut.add(LeftOut::ToolResult, function["name"].toString());
    }

    if (role == "system")
        foreign_.systemPrompts += node.text;
    else if (!node.role)
        reading_.leftOut.add(role == "tool" ? LeftOut::ToolResult : LeftOut::UnknownContent, role);
    if (metadata["activeChildId"].isString())
        chosenChildren_.insert(node.id, metadata["activeChildId"].toString());
    place(node, metadata["parentId"]);
}

void JanThread::readContent(const QJsonValue& part, ForeignNode& node, QStringList& fileNames) {
    const QString type = part["type"].toString("text");
    QString words = part["text"]["value"].toString(part["text"].toString(part.toString()));
    if (type == "reasoning") {
        node.thinking << words;
    } else if (type == "text" && node.role == MessageRole::Assistant) {
        node.addTagged(words, "think");
    } else if (type == "text" || type == "image" || type == "pdf") {
        // The last two are of early versions, and hold the question that went with the file.
        fileNames += type == "text" ? takeFileNames(words) : QStringList{part["text"]["name"].toString(type)};
        node.text << words;
    } else if (type == "image_url") {
        const QString url = part["image_url"]["url"].toString();
        const QString name = LeftOut::tr("Picture %1").arg(node.attachments.size() + 1);
        if (url.startsWith("data:"))
            node.attachments += reading_.attachBytes(name, QByteArray::fromBase64(url.section(u',', 1).toLatin1()));
        else
            node.attachments << reading_.attachMissing(url);
    } else if (type == "tool_call") {
        node.addToolCall(part["tool_name"].toString(), part["input"]);
        if (!part["output"].isUndefined())
            reading_.leftOut.add(LeftOut::ToolResult, part["tool_name"].toString());
    } else {
        reading_.leftOut.add(LeftOut::UnknownContent, type);
    }
}

/// A thread has parents only once it has branched. Some versions of Jan gave a reply null for its question.
void JanThread::place(ForeignNode node, const QJsonValue& parent) {
    if (parent.isUndefined()) {
        foreign_.append(node);
    } else {
        node.parent = parent.toString(node.role == MessageRole::User ? QString() : lastQuestion_);
        foreign_.nodes << node;
    }
    lastChildren_.insert(foreign_.nodes.last().parent, node.id);
    if (node.role == MessageRole::User)
        lastQuestion_ = node.id;
}

QString JanThread::activeLeaf() const {
    QSet<QString> unvisited;
    for (const ForeignNode& node : foreign_.nodes)
        unvisited << node.id;
    for (QString leaf;;) {
        const QString chosen = chosenChildren_.value(leaf);
        const QString next = unvisited.contains(chosen) ? chosen : lastChildren_.value(leaf);
        if (!unvisited.remove(next))
            return leaf;
        leaf = next;
    }
}

void JanThread::bring() {
    foreign_.current = activeLeaf();
    // Jan writes the present time as both dates whenever a thread is changed.
    for (const ForeignNode& node : std::as_const(foreign_.nodes))
        if (node.created != 0)
            foreign_.chat.created = std::min(foreign_.chat.created, node.created);
    if (!project_.name.isEmpty())
        foreign_.chat.project = reading_.bring(project_);
    bringForeignChat(std::move(foreign_), reading_);
}

} // namespace

void readJanThread(const QString& folder, HistoryReading& reading) {
    const auto textOfFile = [&](const char* name) {
        return jsonAsUtf8(reading.files.read(folder + name, mostForeignChatBytes));
    };
    JanThread thread(reading);
    // The messages are worth having without their title.
    reading.attempt(LeftOut::UnreadableFile, folder + janThreadFile,
                    [&] { thread.readThread(parseForeignJson(textOfFile(janThreadFile))); });
    reading.attempt(LeftOut::UnreadableChat, thread.title().isEmpty() ? folder : thread.title(), [&] {
        if (reading.files.has(folder + janMessagesFile))
            thread.readMessages(textOfFile(janMessagesFile));
        thread.bring();
    });
}

} // namespace parlor::app
