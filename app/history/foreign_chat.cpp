#include "app/history/foreign_chat.h"

#include "app/history/chat_json.h"
#include "app/history/history_reading.h"
#include "app/message/fenced.h"
#include "app/settings/chat_values.h"
#include "engine/base/input_checks.h"

#include <QDateTime>
#include <QJsonDocument>

#include <ranges>

namespace parlor::app {
namespace {

/// Branches that part within a reply each repeat its start, so a chat can be far larger than its file.
constexpr std::size_t mostJoinedCharacters = 128'000'000;
constexpr std::size_t mostJoinedSteps = 2'000'000;

constexpr qsizetype noNode = -1;

/// SQLite would not give these characters back, and the message would then seem new at each import.
QString joinedParagraphs(QStringList paragraphs) {
    paragraphs.removeIf([](const QString& paragraph) { return QStringView(paragraph).trimmed().isEmpty(); });
    const QString text = paragraphs.join("\n\n")
                             .replace(QChar(0xFFFE), QChar::ReplacementCharacter)
                             .replace(QChar(0xFFFF), QChar::ReplacementCharacter);
    return text.sliced(std::ranges::find_if(text, [](QChar each) { return each != QChar::ByteOrderMark; }) -
                       text.begin());
}

class TreeFolder {
public:
    TreeFolder(const QList<ForeignNode>& nodes, Conversation& chat) : nodes_(nodes), chat_(chat) {}

    /// Returns how many nodes had lost their parents, or were their own ancestors.
    int link();
    void addMessages();
    /// 0 if there is no such node.
    MessageId messageAt(const QString& id) const;

private:
    struct Links {
        qsizetype parent = noNode;
        qsizetype holder = noNode; ///< The nearest node with a role, from this one up.
        bool isLinked = false;
        QList<qsizetype> children; ///< The nearest nodes with roles below it.
        MessageId message = 0;     ///< That which ends with it.
    };

    bool isReply(qsizetype node) const { return node != noNode && nodes_[node].role == MessageRole::Assistant; }
    qsizetype before(qsizetype node) const;
    void adopt(qsizetype node);
    QList<qsizetype> inOrder(QList<qsizetype> siblings) const;
    MessageId addReplyEndingAt(qsizetype last);
    MessageId addQuestion(qsizetype node);
    MessageId add(ChatMessage message);

    const QList<ForeignNode>& nodes_;
    Conversation& chat_;
    QHash<QString, qsizetype> places_;
    std::vector<Links> links_;
    QList<qsizetype> roots_;
    QHash<MessageId, MessageId> emptyReplies_; ///< By their questions.
    std::uint64_t characters_ = 0;
    std::uint64_t pictureBytes_ = 0;
    std::uint64_t steps_ = 0;
};

int TreeFolder::link() {
    int lost = 0;
    links_.resize(nodes_.size());
    for (qsizetype node = 0; node < nodes_.size(); ++node)
        if (!nodes_[node].id.isEmpty())
            places_.insert(nodes_[node].id, node);
    for (qsizetype node = 0; node < nodes_.size(); ++node) {
        links_[node].parent = places_.value(nodes_[node].parent, noNode);
        if (links_[node].parent == noNode && !nodes_[node].parent.isEmpty() && nodes_[node].role)
            ++lost;
    }
    for (qsizetype start = 0; start < nodes_.size(); ++start) {
        QList<qsizetype> line;
        qsizetype node = start;
        for (; node != noNode && !std::exchange(links_[node].isLinked, true); node = links_[node].parent)
            line << node;
        // A circle is cut before its oldest node, and walked again.
        if (const qsizetype circle = line.indexOf(node); circle >= 0) {
            const auto age = [this](qsizetype each) { return nodes_[each].created; };
            links_[std::ranges::min(line.sliced(circle), {}, age)].parent = noNode;
            for (const qsizetype each : std::as_const(line))
                links_[each].isLinked = false;
            ++lost;
            --start;
            continue;
        }
        for (const qsizetype each : line | std::views::reverse)
            adopt(each);
    }
    return lost;
}

qsizetype TreeFolder::before(qsizetype node) const {
    return links_[node].parent == noNode ? noNode : links_[links_[node].parent].holder;
}

void TreeFolder::adopt(qsizetype node) {
    const qsizetype above = before(node);
    links_[node].holder = nodes_[node].role ? node : above;
    if (nodes_[node].role)
        (above == noNode ? roots_ : links_[above].children) << node;
}

/// By their dates if all have one, and otherwise as they were given.
QList<qsizetype> TreeFolder::inOrder(QList<qsizetype> siblings) const {
    const auto dateOf = [this](qsizetype node) { return nodes_[node].created; };
    std::ranges::sort(siblings);
    if (std::ranges::all_of(siblings, dateOf))
        std::ranges::stable_sort(siblings, {}, dateOf);
    return siblings;
}

void TreeFolder::addMessages() {
    QList<qsizetype> waiting = inOrder(roots_);
    std::ranges::reverse(waiting);
    while (!waiting.isEmpty()) {
        const qsizetype node = waiting.takeLast();
        QList<qsizetype>& children = links_[node].children;
        children = inOrder(children);
        const bool goesOn =
            !children.isEmpty() && std::ranges::all_of(children, [this](qsizetype child) { return isReply(child); });
        if (!isReply(node))
            links_[node].message = addQuestion(node);
        else if (!goesOn)
            links_[node].message = addReplyEndingAt(node);
        std::ranges::reverse_copy(children, std::back_inserter(waiting));
    }
}

MessageId TreeFolder::addReplyEndingAt(qsizetype last) {
    QList<qsizetype> steps;
    qsizetype question = last;
    for (; isReply(question); question = before(question))
        steps.prepend(question);
    limits::check("It", steps_ += steps.size(), mostJoinedSteps, "steps in its replies");

    ChatMessage reply{.parent = question == noNode ? 0 : links_[question].message, .state = nodes_[last].state};
    QStringList text;
    QStringList thinking;
    Attachments attachments;
    double thinkingSeconds = 0;
    for (const qsizetype index : std::as_const(steps)) {
        const ForeignNode& step = nodes_[index];
        text += step.text;
        thinking += step.thinking;
        attachments += step.attachments;
        thinkingSeconds += step.details.thinkingSeconds;
        if (step.created != 0)
            reply.created = step.created;
        if (!step.details.model.isEmpty())
            reply.details = step.details;
    }
    reply.details.thinkingSeconds = thinkingSeconds;
    reply.parts = partsOf(attachments, joinedParagraphs(thinking), joinedParagraphs(text));
    if (reply.parts.isEmpty() && reply.state == ReplyState::Complete)
        reply.state = ReplyState::Stopped;
    return add(reply);
}

MessageId TreeFolder::addQuestion(qsizetype node) {
    const qsizetype above = before(node);
    MessageId parent = above == noNode ? 0 : links_[above].message;
    if (above != noNode && !isReply(above)) {
        if (!emptyReplies_.contains(parent))
            emptyReplies_.insert(parent, add({.parent = parent, .state = ReplyState::Stopped}));
        parent = emptyReplies_.value(parent);
    }
    const ForeignNode& question = nodes_[node];
    return add({.parent = parent,
                .role = MessageRole::User,
                .parts = partsOf(question.attachments, {}, joinedParagraphs(question.thinking + question.text)),
                .created = question.created});
}

MessageId TreeFolder::add(ChatMessage message) {
    limits::check("It", chat_.messages().size() + 1, mostMessages, "messages");
    characters_ += message.length() + message.details.model.size();
    for (const Attachment& file : message.attachments()) {
        // Even an empty file takes a row.
        characters_ += 100 + file.name.size() + file.text.size();
        pictureBytes_ += file.picture.bytes().size();
    }
    limits::check("It", characters_, mostJoinedCharacters, "characters");
    limits::check("It", pictureBytes_, mostPictureBytes, "bytes in its messages' pictures");
    message.id = static_cast<MessageId>(chat_.messages().size()) + 1;
    if (message.created == 0)
        message.created = message.parent != 0 ? chat_.at(message.parent).created : chat_.created;
    chat_.add(message);
    return message.id;
}

MessageId TreeFolder::messageAt(const QString& id) const {
    qsizetype node = places_.contains(id) ? links_[places_.value(id)].holder : noNode;
    while (node != noNode && links_[node].message == 0)
        node = links_[node].children.constLast();
    return node == noNode ? 0 : links_[node].message;
}

void fillFromMessages(Conversation& chat) {
    const auto messages = chat.messages() | std::views::values;
    const auto order = [](const ChatMessage& message) { return std::pair(message.created, message.id); };
    const ChatMessage& latest = *std::ranges::max_element(messages, {}, order);
    chat.leaf = chat.newestLeafUnder(chat.leaf != 0 ? chat.leaf : latest.id);
    if (chat.created == 0)
        chat.created = messages.front().created;
    if (chat.updated == 0)
        chat.updated = latest.created;
    if (chat.title.isEmpty())
        chat.title = titleFrom(messages.front().text());
    if (chat.title.isEmpty())
        chat.title = titleFrom(messages.front().attachments().value(0).name);
}

} // namespace

void ForeignNode::addTagged(const QString& words, const QString& tag) {
    const QString opening = u'<' + tag + u'>';
    const QString closing = "</" + tag + u'>';
    if (!QStringView(words).trimmed().startsWith(opening)) {
        text << words;
        return;
    }
    thinking << words.section(opening, 1).section(closing, 0, 0).trimmed();
    text << words.section(closing, 1).trimmed();
}

void ForeignNode::addToolCall(const QString& tool, const QJsonValue& arguments) {
    const QString spelt = arguments.isObject()
                              ? QString::fromUtf8(QJsonDocument(arguments.toObject()).toJson(QJsonDocument::Compact))
                              : arguments.toString();
    thinking << "Called " + tool + (spelt.isEmpty() ? "." : ":\n" + fenced(spelt));
}

void ForeignNode::addWork(const QString& title, const QString& language, const QString& content) {
    if (!title.trimmed().isEmpty())
        text << "**" + title.simplified() + "**";
    text << (language == "markdown" ? content : fenced(content, language));
}

void ForeignChat::append(ForeignNode node) {
    if (!nodes.isEmpty()) {
        if (nodes.last().id.isEmpty())
            nodes.last().id = QString("#%1").arg(nodes.size());
        node.parent = nodes.last().id;
    }
    nodes << node;
}

void bringForeignChat(ForeignChat foreign, HistoryReading& reading) {
    Conversation& chat = foreign.chat;
    chat.title = chat.title.left(1000).simplified();
    TreeFolder folder(foreign.nodes, chat);
    const int lost = folder.link();
    folder.addMessages();
    if (std::ranges::all_of(chat.messages() | std::views::values, &ChatMessage::isBlank)) {
        reading.leftOut.add(LeftOut::EmptyChat, chat.title);
        return;
    }
    chat.leaf = folder.messageAt(foreign.current);
    fillFromMessages(chat);
    for (int each = 0; each < lost; ++each)
        reading.leftOut.add(LeftOut::LostPlace, chat.title);

    foreign.systemPrompts.removeDuplicates();
    if (const QString prompt = joinedParagraphs(foreign.systemPrompts); !prompt.isEmpty())
        chat.values[systemPromptName] = prompt;
    chat.templateTime = QDateTime::currentSecsSinceEpoch();
    chat.uid = foreign.app + u'/' + (foreign.id.isEmpty() ? uidFromContent(chat) : foreign.id);
    reading.bring(std::move(chat));
}

} // namespace parlor::app
