#include "app/chat/reply_inspector.h"

#include <QFileInfo>

namespace parlor::app {

void ReplyInspector::componentComplete() {
    connect(this, &ReplyInspector::setupChanged, this, &ReplyInspector::restart);
    connect(chat_, &Chat::modelChanged, this, &ReplyInspector::changed);
    connect(chat_->messages(), &MessageList::dataChanged, this, [this](const QModelIndex& index) {
        if (index.row() != row_)
            return;
        // A frame of coloured text is costly, and more so as it grows, so a reply under way is drawn less often.
        if (!record_ || !index.data(MessageList::Streaming).toBool())
            catchUp();
        else if (!pause_.isActive())
            pause_.start(std::min(200 + places(), 2000));
    });
    pause_.setSingleShot(true);
    connect(&pause_, &QTimer::timeout, this, &ReplyInspector::catchUp);
    restart();
}

void ReplyInspector::restart() {
    writer_.reset();
    catchUp();
}

void ReplyInspector::catchUp() {
    if (chat_ == nullptr || target_ == nullptr)
        return;
    pause_.stop();
    const auto before = std::exchange(record_, chat_->tokensOf(row_));
    if (!writer_ || before != record_) {
        QList<QColor> doubts;
        for (const QVariant& colour : std::as_const(doubts_))
            doubts << colour.value<QColor>();
        writer_ = std::make_unique<TokenWriter>(target_->textDocument(), doubts, dictated_);
    }
    if (record_)
        writer_->write(record_->tokens);
    emit changed();
}

QVariantList ReplyInspector::doubtLevels() {
    QVariantList levels;
    std::ranges::copy(TokenWriter::doubtLevels, std::back_inserter(levels));
    return levels;
}

QString ReplyInspector::note() const {
    const ChatMessage reply = chat_ != nullptr ? chat_->messages()->messages().value(row_) : ChatMessage();
    if (reply.isPending())
        return {};
    if (!record_ || record_->tokens.isEmpty())
        return tr("No tokens were kept for this reply. Regenerate it to look inside.");
    if (needsItsModel())
        return tr("%1 wrote this reply, and the chat now uses another model. Open it again to branch from a token.")
            .arg(QFileInfo(record_->model).fileName());
    return record_->characters != reply.length() ? tr("Only the tokens of the reply's start were kept.") : QString();
}

QRectF ReplyInspector::areaOf(int place) const {
    return tokenAt(place) >= 0 ? writer_->areaOf(writer_->spans()[place]) : QRectF();
}

int ReplyInspector::tokenAt(int place) const {
    return place >= 0 && place < places() ? writer_->spans()[place].token : -1;
}

QVariantList ReplyInspector::choicesAt(int place) const {
    if (tokenAt(place) < 0)
        return {};
    const RatedToken& token = record_->tokens[tokenAt(place)];
    QVariantList choices;
    for (const TokenChoice& choice : token.choices())
        choices << QVariantMap{{"label", labelOf(choice.spelling)},
                               {"probability", choice.probability},
                               {"chosen", choice == token.chosen}};
    return choices;
}

int ReplyInspector::nextDoubt(int place, int direction) const {
    for (int next = place + direction; tokenAt(next) >= 0; next += direction)
        if (record_->tokens[tokenAt(next)].chosen.probability < 0.5F)
            return next;
    return place;
}

QString ReplyInspector::prompt() const {
    return record_ ? QString::fromUtf8(record_->prompt) : QString();
}

QStringList ReplyInspector::promptParts() const {
    constexpr qsizetype partLength = 4000;
    const QString whole = prompt();
    QStringList parts;
    for (qsizetype start = 0; start < whole.size(); start += parts.last().size() + 1) {
        const qsizetype end = whole.indexOf(u'\n', start + partLength);
        parts << whole.mid(start, end < 0 ? -1 : end - start);
    }
    return parts;
}

void ReplyInspector::openItsModel() {
    if (record_)
        chat_->chooseModel(record_->model);
}

} // namespace parlor::app
