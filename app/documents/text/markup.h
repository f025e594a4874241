#pragma once

#include <QStringList>

/// How every reader writes what plain text has no way to show. It is part of prompts, so it is never translated.
namespace parlor::app {

/// What changes the meaning of a stretch of text.
struct Look {
    enum class Height { Normal, Raised, Lowered };

    Height height = Height::Normal;
    bool struck = false;
    bool highlighted = false;
    QString link = {};

    bool operator==(const Look&) const = default;
};

/// A paragraph, with ^{raised}, _{lowered}, ~~struck~~, ==highlighted== and [linked](target) text marked. Pieces of one
/// look share their marks, however the file splits them.
class MarkedText {
public:
    /// Throws a Refusal past the limit on length.
    void add(QStringView piece, const Look& look = {});
    /// On lines of its own, such as a text box.
    void addBlock(const QString& block);
    bool isEmpty() const { return text_.isEmpty() && space_.isEmpty(); }
    /// Without line breaks at either end. The next piece starts a new paragraph.
    QString take();

private:
    void changeTo(const Look& look);
    void closeLink();

    QString text_;
    QString space_; ///< Held back, so that marks close before it.
    Look look_;
    qsizetype linkStart_ = 0;
};

/// A text that has one look throughout.
QString marked(QStringView text, const Look& look);

/// Such as "[Header: text]", or "[Picture]" for no text.
QString labelled(const QString& label, const QString& text = {});
/// `subject` is the text that it is about. That and the author may be empty.
QString commentLine(const QString& author, const QString& subject, const QString& text);
/// The most of a subject that is quoted.
constexpr qsizetype longestSubject = 200;
QString checkBox(bool checked);

/// Adds a line, if there is one, within the limit on length.
void addLine(QString& text, const QString& line);
/// As Markdown writes them.
QString tableRow(const QStringList& cells);
QString headingMark(int level);

} // namespace parlor::app
