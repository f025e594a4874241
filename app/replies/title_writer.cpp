#include "app/replies/title_writer.h"

#include "app/database/search_words.h"
#include "app/inference/engine_thread.h"
#include "app/replies/reply_queue.h"
#include "app/settings/settings.h"
#include "app/store/chat_store.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

/// Little, since a large model reads slowly.
QString openingOf(const ChatMessage& message, qsizetype characters) {
    QString text = message.text().left(4 * characters).simplified();
    if (!message.attachments().isEmpty() && message.isFromUser())
        text.prepend(u'[' + titleFrom(message.attachments().constFirst().name) + "] ");
    return text.size() > characters && text[characters].isLowSurrogate() ? text.left(characters - 1)
                                                                         : text.left(characters);
}

} // namespace

TitleWriter::TitleWriter(ReplyQueue& replies, EngineThread& engine, Settings& settings, ChatStore& store)
    : replies_(replies), engine_(engine), settings_(settings), store_(store) {
    connect(&replies, &ReplyQueue::ended, this, &TitleWriter::ask);
    connect(&engine, &EngineThread::titleWritten, this, &TitleWriter::take);
}

void TitleWriter::ask(const Conversation& chat, MessageId reply) {
    constexpr std::size_t mostMessages = 6;
    if (!settings_.writesTitles() || chat.isTemporary() || chat.messages().size() > mostMessages)
        return;
    const QList<ChatMessage> branch = chat.branch(reply);
    const ReplyState state = branch.last().state;
    if ((state != ReplyState::Complete && state != ReplyState::Limit) || store_.titleOf(chat.id) != chat.firstLine())
        return;
    const QString question = openingOf(branch.first(), 300);
    const QString answer = openingOf(branch.value(1), 200);
    // A small model may name the chat after a flourish of its own, but only the answer tells what a file is about.
    const Wish wish{chat.firstLine(), branch.first().attachments().isEmpty() ? question : question + u' ' + answer};
    if (std::exchange(wishes_[chat.id], wish).subject == wish.subject)
        return;

    TitleRequest request{chat.id, {}, replies_.chatOptionsFor(chat)};
    request.messages = {{"user", question.toStdString()},
                        {"assistant", answer.toStdString()},
                        {"user", "Write a title of three to five words for this conversation, in its language."},
                        {"assistant", "Title: \""}};
    request.chat.continuesLast = true;
    request.chat.thinking = false;
    request.chat.tools = {};
    engine_.writeTitle(std::move(request));
}

void TitleWriter::take(ChatId chat, const QString& line) {
    const Wish wish = wishes_.value(chat);
    if (const QString title = titleIn(line, wish.subject); !title.isEmpty() && store_.titleOf(chat) == wish.firstLine)
        store_.rename(chat, title);
}

QString titleIn(const QString& line, const QString& subject) {
    constexpr qsizetype longest = 70;
    static const QRegularExpression wrapping(R"(^[\s*“«「]+|["”»」].*|[\s*.。:]+$|\*\*)");
    const QString title = QString(line).remove(wrapping).remove(wrapping).simplified();
    const QString known = searchWordsOf(subject);
    // An ending may differ, and a script without spaces has words of one character.
    const auto isKnown = [&](const QString& word) {
        return (word.size() > 3 || (word.back().unicode() > 0x7F && word.back().isLetter())) &&
               known.contains(u' ' + word.left(5));
    };
    const QStringList words = searchWordsOf(title).split(u' ', Qt::SkipEmptyParts);
    return title.size() <= longest && std::ranges::any_of(words, isKnown) ? title : QString();
}

} // namespace parlor::app
