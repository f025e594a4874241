#include "app/content/message_document.h"

#include <QTextCursor>

namespace parlor::app {
namespace {

constexpr double lineGap = 4;

/// A document takes a carriage return for a line break, so CR LF split between two tokens would count twice.
QString withoutReturns(QString text) {
    return text.remove(u'\r');
}

} // namespace

void MessageDocument::setTarget(QQuickTextDocument* target) {
    if (target_ == target)
        return;
    target_ = target;
    rewrite();
    emit targetChanged();
}

void MessageDocument::setSource(const QString& source) {
    if (source_ == source)
        return;
    const QString shown = std::exchange(source_, source);
    if (source.startsWith(shown))
        append(source.mid(shown.size()));
    else
        rewrite();
    emit sourceChanged();
}

void MessageDocument::rewrite() {
    if (!target_)
        return;
    QTextDocument* document = target_->textDocument();
    document->setUndoRedoEnabled(false);
    QTextCursor cursor(document);
    cursor.select(QTextCursor::Document);
    cursor.removeSelectedText();
    QTextBlockFormat format;
    format.setLineHeight(lineGap, QTextBlockFormat::LineDistanceHeight);
    cursor.setBlockFormat(format);
    cursor.insertText(withoutReturns(source_));
}

void MessageDocument::append(const QString& text) {
    if (!target_)
        return;
    emit aboutToGrow();
    QTextCursor cursor(target_->textDocument());
    cursor.movePosition(QTextCursor::End);
    cursor.insertText(withoutReturns(text));
    emit grown();
}

} // namespace parlor::app
