#pragma once

#include "app/content/backdrops.h"
#include "app/content/block_stream.h"
#include "app/content/code_colours.h"

#include <QQmlParserStatus>
#include <QQuickTextDocument>
#include <QSortFilterProxyModel>
#include <memory>

namespace parlor::app {

/// Keeps a TextEdit's document showing a message, as Markdown or literally. As a reply grows only its end is parsed
/// and laid out again.
class MessageDocument : public QObject, public QQmlParserStatus {
    Q_OBJECT
    Q_INTERFACES(QQmlParserStatus)
    QML_ELEMENT

    Q_PROPERTY(QQuickTextDocument* target MEMBER target_ NOTIFY setupChanged)
    Q_PROPERTY(bool markdown MEMBER markdown_ NOTIFY setupChanged)
    Q_PROPERTY(int textSize MEMBER textSize_ NOTIFY setupChanged)
    Q_PROPERTY(QVariantMap colours MEMBER colours_ NOTIFY setupChanged)
    Q_PROPERTY(QString source READ source WRITE setSource NOTIFY sourceChanged)
    Q_PROPERTY(parlor::app::Backdrops* backdrops READ backdrops CONSTANT)
    /// Those of the backdrops that are behind code.
    Q_PROPERTY(QAbstractItemModel* codeCards READ codeCards CONSTANT)
    /// What the card of code that starts or ends the message needs outside the document.
    Q_PROPERTY(int roomAbove READ roomAbove NOTIFY edited)
    Q_PROPERTY(int roomBelow READ roomBelow NOTIFY edited)
    /// Of the first line.
    Q_PROPERTY(bool rightToLeft READ isRightToLeft NOTIFY edited)

public:
    explicit MessageDocument(QObject* parent = nullptr);

    QString source() const { return source_; }
    void setSource(const QString& source);
    Backdrops* backdrops() { return &backdrops_; }
    QAbstractItemModel* codeCards() { return &codeCards_; }
    int roomAbove() const;
    int roomBelow() const;
    bool isRightToLeft() const { return !stream_.blocks().isEmpty() && writer_->isRightToLeft(0); }

    /// The piece of code that starts at a backdrop's `firstBlock`.
    Q_INVOKABLE QString codeAt(int firstBlock) const;
    /// Moves the backdrops to where the text now is.
    Q_INVOKABLE void measure();

    void classBegin() override {}
    void componentComplete() override;

signals:
    void setupChanged();
    void sourceChanged();
    /// Around each edit that a selection should outlast.
    void aboutToEdit();
    void edited();

private:
    void rewrite();
    void catchUp();
    void append(const QString& text);

    QQuickTextDocument* target_ = nullptr;
    bool markdown_ = false;
    int textSize_ = TextStyle().size;
    QVariantMap colours_;
    QString source_;
    qsizetype shownLength_ = 0;
    QTimer pause_;

    bool editing_ = false;
    BlockStream stream_;
    std::unique_ptr<DocumentWriter> writer_;
    std::unique_ptr<CodeColours> codeColours_;
    Backdrops backdrops_;
    QSortFilterProxyModel codeCards_;
};

} // namespace parlor::app
