#pragma once

#include "app/content/backdrops.h"
#include "app/content/block_stream.h"
#include "app/content/code_colours.h"
#include "app/content/embeds/allowance.h"
#include "app/content/maths/typesetter.h"

#include <QQmlParserStatus>
#include <QQuickTextDocument>
#include <memory>
#include <optional>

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
    Q_PROPERTY(parlor::app::Backdrops* codeCards READ codeCards CONSTANT)
    Q_PROPERTY(parlor::app::Backdrops* tables READ tables CONSTANT)
    /// The room needed outside the document by a card of code that starts or ends the message.
    Q_PROPERTY(int roomAbove READ roomAbove NOTIFY edited)
    Q_PROPERTY(int roomBelow READ roomBelow NOTIFY edited)
    /// Whether a line of code is too long for its card.
    Q_PROPERTY(bool overflows MEMBER overflows_ NOTIFY overflowsChanged)
    /// Whether a text that is shown as typed has fenced code.
    Q_PROPERTY(bool hasTypedCode READ hasTypedCode NOTIFY edited)
    /// The direction of the first line.
    Q_PROPERTY(bool rightToLeft READ isRightToLeft NOTIFY edited)

public:
    explicit MessageDocument(QObject* parent = nullptr);

    QString source() const { return source_; }
    void setSource(const QString& source);
    Backdrops* backdrops() { return &backdrops_; }
    Backdrops* codeCards() { return &codeCards_; }
    Backdrops* tables() { return &tables_; }
    /// As they are shown, with the formulas that have been typeset.
    const Blocks& blocks() const { return shown_; }
    /// Null until the first text is written.
    const DocumentWriter* writer() const { return writer_.get(); }
    int roomAbove() const;
    int roomBelow() const;
    bool hasTypedCode() const;
    bool isRightToLeft() const { return !shown_.isEmpty() && writer_->isRightToLeft(0); }

    /// The piece of code that starts at a backdrop's `firstBlock`.
    Q_INVOKABLE QString codeAt(int firstBlock) const;
    /// Shows the code of one of `codeCards` from `offset` on.
    Q_INVOKABLE void scrollCode(int card, double offset);
    /// For `colours`.
    Q_INVOKABLE static QVariantMap coloursOfCode(bool dark) { return tokenColours(dark); }
    /// Moves the backdrops to where the text now is.
    Q_INVOKABLE void measure();
    /// For a block whose table has a new height. All that ask before the next frame are done together.
    void layOutSoon(int block);
    Q_INVOKABLE void layOutNow();

    void classBegin() override {}
    void componentComplete() override;

signals:
    void setupChanged();
    void sourceChanged();
    void overflowsChanged();
    /// These two come before and after each edit that a selection should outlast.
    void aboutToEdit();
    void edited();
    /// The blocks from `first` on may have changed, or with `restyled`, how all of them look.
    void written(qsizetype first, bool restyled);

private:
    enum class Cause : std::uint8_t { Everything, Text, Formulas };

    void rewrite();
    void catchUp();
    void keepCodeScrolled();
    void write(qsizetype unchanged, Cause cause);

    QQuickTextDocument* target_ = nullptr;
    bool markdown_ = false;
    int textSize_ = TextStyle().size;
    QVariantMap colours_;
    QString source_;
    qsizetype shownLength_ = 0;
    QTimer pause_;

    bool editing_ = false;
    BlockStream stream_;
    maths::Typesetter typesetter_;
    Blocks shown_;
    /// What is left after each block.
    QList<Allowance> allowances_;
    QList<int> resized_;
    /// The first block with a formula that is still being typeset.
    std::optional<qsizetype> waiting_;
    /// The first block of a change that waits for that formula before it is written.
    std::optional<qsizetype> held_;
    std::unique_ptr<DocumentWriter> writer_;
    std::unique_ptr<CodeColours> codeColours_;
    Backdrops backdrops_{{Backdrops::QuoteBar, Backdrops::Line}};
    Backdrops codeCards_{{Backdrops::CodeCard}};
    Backdrops tables_{{Backdrops::Table}};
    /// How far each of the cards is scrolled.
    QList<double> codeOffsets_;
    /// Waits for the end of a layout, which puts lines back at their margin.
    QTimer laidOut_;
    bool overflows_ = false;
};

} // namespace parlor::app
