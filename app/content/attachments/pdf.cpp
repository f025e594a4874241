#include "app/content/attachments/pdf.h"

#include "app/content/attachments/refusal.h"

#include <QPdfDocument>
#include <QPdfSelection>

namespace parlor::app {
namespace {

/// What a font gives that does not say which characters its shapes are.
bool isUnknown(QChar character) {
    return character == QChar::ReplacementCharacter || character.category() == QChar::Other_PrivateUse ||
           (character.category() == QChar::Other_Control && !character.isSpace());
}

QString tidied(QString page) {
    // PDFium puts this where a word was hyphenated at the end of a line.
    page.remove(QChar(0xFFFE));
    if (std::ranges::count_if(page, isUnknown) * 3 > page.size())
        return {};
    page.replace("\r\n", "\n").replace(u'\f', u'\n');
    return page
        .removeIf([](QChar each) { return each.category() == QChar::Other_Control && each != u'\n' && each != u'\t'; })
        .trimmed();
}

} // namespace

QStringList readPdf(const QString& path, const std::stop_token& stop) {
    QPdfDocument document;
    const QPdfDocument::Error error = document.load(path);
    if (error == QPdfDocument::Error::IncorrectPassword || error == QPdfDocument::Error::UnsupportedSecurityScheme)
        throw Refusal(Refusal::tr("It is protected by a password. Open it in a PDF viewer, save or print a copy "
                                  "without one, and attach that."));
    if (error != QPdfDocument::Error::None || document.pageCount() == 0)
        throw Refusal(Refusal::tr("The PDF is damaged or incomplete. Download or save it again."));

    QStringList pages;
    qsizetype length = 0;
    for (int page = 0; page < document.pageCount(); ++page) {
        if (stop.stop_requested())
            throw Cancelled();
        pages << tidied(document.getAllText(page).text());
        length += pages.last().size();
        checkLength(length);
    }
    if (length == 0)
        throw Refusal(Refusal::tr("It has no text that can be read, so it is probably a scan. Put it through text "
                                  "recognition (OCR), and attach the result."));
    return pages;
}

} // namespace parlor::app
