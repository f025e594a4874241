#pragma once

#include "app/chat/chat.h"
#include "app/content/token_writer.h"

#include <QQmlParserStatus>
#include <QQuickTextDocument>

namespace parlor::app {

/// A look inside the reply in one row: it keeps a TextEdit showing the tokens, and knows their alternatives and the
/// prompt. A place is an index of TokenWriter::spans().
class ReplyInspector : public QObject, public QQmlParserStatus {
    Q_OBJECT
    Q_INTERFACES(QQmlParserStatus)
    QML_ELEMENT

    Q_PROPERTY(parlor::app::Chat* chat MEMBER chat_ NOTIFY setupChanged)
    Q_PROPERTY(int row MEMBER row_ NOTIFY setupChanged)
    Q_PROPERTY(QQuickTextDocument* target MEMBER target_ NOTIFY setupChanged)
    Q_PROPERTY(QVariantList doubts MEMBER doubts_ NOTIFY setupChanged)
    Q_PROPERTY(QColor dictated MEMBER dictated_ NOTIFY setupChanged)
    Q_PROPERTY(QVariantList doubtLevels READ doubtLevels CONSTANT)
    Q_PROPERTY(int places READ places NOTIFY changed)
    /// Why the tokens are missing or incomplete, or why they cannot be branched from; usually empty.
    Q_PROPERTY(QString note READ note NOTIFY changed)
    /// Whether another model wrote the reply than the one that the chat uses now.
    Q_PROPERTY(bool needsItsModel READ needsItsModel NOTIFY changed)
    Q_PROPERTY(bool hasPrompt READ hasPrompt NOTIFY changed)

public:
    using QObject::QObject;

    static QVariantList doubtLevels();
    int places() const { return writer_ ? static_cast<int>(writer_->spans().size()) : 0; }
    QString note() const;
    bool needsItsModel() const { return record_ && record_->model != chat_->model(); }
    bool hasPrompt() const { return record_ && !record_->prompt.isEmpty(); }

    Q_INVOKABLE int placeAt(QPointF point) const { return writer_ ? writer_->spanAt(point) : -1; }
    Q_INVOKABLE QRectF areaOf(int place) const;
    /// The index of a place's token in the reply, or -1.
    Q_INVOKABLE int tokenAt(int place) const;
    /// Each has a `label`, a `probability` and whether it was `chosen`. None for a dictated token.
    Q_INVOKABLE QVariantList choicesAt(int place) const;
    /// The nearest place in a direction whose token was less likely than not, or else the same place.
    Q_INVOKABLE int nextDoubt(int place, int direction) const;

    Q_INVOKABLE QString prompt() const;
    /// The prompt cut at line breaks, so that a long one is laid out only where it is in view.
    Q_INVOKABLE QStringList promptParts() const;
    Q_INVOKABLE void openItsModel();

    void classBegin() override {}
    void componentComplete() override;

signals:
    void setupChanged();
    void changed();

private:
    void restart();
    void catchUp();

    Chat* chat_ = nullptr;
    int row_ = -1;
    QQuickTextDocument* target_ = nullptr;
    QVariantList doubts_;
    QColor dictated_;

    std::shared_ptr<const TokenRecord> record_;
    std::unique_ptr<TokenWriter> writer_;
    QTimer pause_;
};

} // namespace parlor::app
