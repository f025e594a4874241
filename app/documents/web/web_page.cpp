#include "app/documents/web/web_page.h"

#include "app/documents/attachment.h"
#include "app/documents/refusal.h"
#include "app/documents/text/markup.h"
#include "app/documents/web/controls.h"
#include "app/documents/web/html.h"
#include "app/documents/web/html_tree.h"
#include "app/documents/web/mhtml.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace parlor::app {

bool isWebPage(const QString& name, const QByteArray& start) {
    static const QStringList pages{"html", "htm", "xhtml", "shtml"};
    // Sites offer tables and letters as pages under Office's old endings.
    static const QStringList undecided{"", "xls", "doc"};
    static const QRegularExpression opening(R"(^(\xEF\xBB\xBF)?\s*(<[?!][^>]*>\s*)*<(!doctype html|html|table)\b)",
                                            QRegularExpression::CaseInsensitiveOption);
    const QString suffix = QFileInfo(name).suffix().toLower();
    return !start.isEmpty() && (pages.contains(suffix) || startsLikeMhtml(start) ||
                                (undecided.contains(suffix) && QString::fromLatin1(start).contains(opening)));
}

void readWebPage(const QByteArray& bytes, Attachment& attachment, const std::stop_token& stop) {
    const MhtmlPage saved = startsLikeMhtml(bytes.left(1024)) ? unpackMhtml(bytes) : MhtmlPage{bytes, {}, {}};
    StyleSheet linked;
    for (const QByteArray& css : saved.styleSheets)
        linked.read(QString::fromUtf8(css));
    const DecodedText html = decodeHtml(saved.html, saved.charset);
    const XmlNode page = parseHtml(html.text, stop);
    attachment.encoding = html.encoding;
    attachment.text = htmlText(page, {linked}, attachment.omissions, stop);
    const QString title = plainTextIn(page.descendant(u"head").descendant(u"title")).simplified();
    if (!title.isEmpty() && !attachment.text.isEmpty() && !attachment.text.contains(headingMark(1) + title))
        attachment.text.prepend(labelled("Title", title.left(longestSubject)) + u'\n');
}

} // namespace parlor::app
