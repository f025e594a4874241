#include "app/content/embeds/source_text.h"

#include "app/content/embeds/placeholders.h"

#include <QTextBlock>
#include <QTextCursor>

namespace parlor::app {

void SourceText::add(const QTextDocument& document) {
    const QString raw = document.toRawText();
    QTextCursor cursor(document.firstBlock());
    for (int from = 0; from < raw.size();) {
        const int object = int(raw.indexOf(QChar::ObjectReplacementCharacter, from));
        pieces_.append({text_.size(), &document, from, false});
        text_ += QStringView(raw).mid(from, object < 0 ? -1 : object - from);
        if (object < 0)
            break;
        from = object + 1;
        cursor.setPosition(from);
        if (Placeholders::isFormula(cursor.charFormat())) {
            pieces_.append({text_.size(), &document, object, true});
            text_ += Placeholders::sourceOf(cursor.charFormat());
            from += Placeholders::hasTail(cursor.charFormat()) ? 1 : 0;
        } else if (const QTextDocument* table = Placeholders::of(&document).tableOf(cursor.charFormat())) {
            add(*table);
        }
    }
}

SourceText::Span SourceText::spanOf(qsizetype start, qsizetype length) const {
    const auto locate = [this](qsizetype at) {
        const Piece& piece = *std::prev(std::ranges::upper_bound(pieces_, at, {}, &Piece::start));
        return std::pair(piece.document, piece.position + (piece.isFormula ? 0 : int(at - piece.start)));
    };
    const auto [document, first] = locate(start);
    return {document, first, locate(start + length - 1).second + 1};
}

} // namespace parlor::app
