#include "app/content/embeds/source_copier.h"

#include "app/content/embeds/placeholders.h"

#include <QGuiApplication>
#include <QKeyEvent>
#include <QMimeData>
#include <QQuickTextDocument>
#include <QTextDocumentFragment>
#include <QTextTable>

namespace parlor::app {
namespace {

void fillPlaceholders(QTextDocument& copy, const Placeholders& placeholders) {
    const QString object(QChar::ObjectReplacementCharacter);
    for (QTextCursor found = copy.find(object); !found.isNull();) {
        const QTextCharFormat format = found.charFormat();
        const int start = found.selectionStart();
        found.removeSelectedText();
        if (const QTextDocument* table = placeholders.tableOf(format))
            found.insertFragment(QTextDocumentFragment(table));
        else
            found.insertText(Placeholders::sourceOf(format), {});
        found = copy.find(object, start);
    }
}

/// A table's rows are lines with tabs between their cells, as a spreadsheet takes them.
QString plainTextOf(const QTextDocument& document) {
    const auto tableAt = [](const QTextBlock& block) {
        return block.isValid() ? QTextCursor(block).currentTable() : nullptr;
    };
    QString text;
    bool started = false;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        const QTextTable* table = tableAt(block);
        // Qt keeps a line on each side of a table.
        if (table == nullptr && block.length() == 1 && (tableAt(block.next()) || tableAt(block.previous())))
            continue;
        if (std::exchange(started, true))
            text += table != nullptr && table->cellAt(block.position()).column() > 0 ? u'\t' : u'\n';
        text += block.text();
    }
    return text.replace(QChar::LineSeparator, u'\n').replace(QChar::Nbsp, u' ');
}

} // namespace

bool SourceCopier::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::KeyPress && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy)) {
        copy();
        return true;
    }
    // After the TextEdit has made its selection the one that the middle button pastes.
    const bool selects = event->type() == QEvent::MouseButtonRelease || event->type() == QEvent::KeyPress;
    if (selects && QGuiApplication::clipboard()->supportsSelection()) {
        const auto replace = [this] {
            if (QGuiApplication::clipboard()->ownsSelection())
                copyTo(QClipboard::Selection);
        };
        QMetaObject::invokeMethod(this, replace, Qt::QueuedConnection);
    }
    return false;
}

void SourceCopier::copyTo(QClipboard::Mode mode) const {
    QTextDocument* shown = parent()->property("textDocument").value<QQuickTextDocument*>()->textDocument();
    const int start = parent()->property("selectionStart").toInt();
    const int end = parent()->property("selectionEnd").toInt();
    if (start == end)
        return;
    QTextCursor selection(shown);
    selection.setPosition(start);
    selection.setPosition(end, QTextCursor::KeepAnchor);

    QTextDocument copied;
    copied.setLayoutEnabled(false);
    copied.setUndoRedoEnabled(false);
    QTextCursor(&copied).insertFragment(selection.selection());
    fillPlaceholders(copied, Placeholders::of(shown));
    Placeholders::removePadding(copied);
    auto* data = new QMimeData;
    data->setText(plainTextOf(copied));
    data->setHtml(copied.toHtml());
    QGuiApplication::clipboard()->setMimeData(data, mode);
}

} // namespace parlor::app
