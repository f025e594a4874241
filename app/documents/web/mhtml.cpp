#include "app/documents/web/mhtml.h"

#include "app/documents/refusal.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

struct MimePart {
    QString headers;
    QByteArray body;

    explicit MimePart(const QByteArray& bytes) {
        constexpr qsizetype longestHeaders = 100'000;
        const qsizetype end = std::max<qsizetype>(bytes.indexOf("\n\n"), 0);
        headers = QString::fromLatin1(bytes.left(std::min(end, longestHeaders)));
        body = bytes.mid(end + 2);
    }

    bool has(const QString& header) const { return headers.contains(header, Qt::CaseInsensitive); }

    QByteArray content() const {
        if (has("Content-Transfer-Encoding: base64"))
            return QByteArray::fromBase64(body);
        // Quoted-printable is percent encoding with another sign, and with lines that end in it joined.
        return has("Content-Transfer-Encoding: quoted-printable")
                   ? QByteArray::fromPercentEncoding(QByteArray(body).replace("=\n", ""), '=')
                   : body;
    }
};

} // namespace

bool startsLikeMhtml(const QByteArray& start) {
    return start.startsWith("From: <Saved by") || start.startsWith("From: \"Saved by") ||
           (start.startsWith("MIME-Version:") && start.contains("multipart/related"));
}

MhtmlPage unpackMhtml(const QByteArray& bytes) {
    static const QRegularExpression boundary(R"(boundary="?([^"\n;]{1,200}))",
                                             QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression charset(R"(charset="?([\w-]+))", QRegularExpression::CaseInsensitiveOption);
    const MimePart whole(QByteArray(bytes).replace("\r\n", "\n"));
    const QByteArray divider = "--" + boundary.match(whole.headers).captured(1).toLatin1();
    MhtmlPage page;
    for (qsizetype start = whole.body.indexOf(divider); start >= 0 && divider.size() > 2;) {
        const qsizetype end = whole.body.indexOf(divider, start + divider.size());
        const MimePart part(whole.body.mid(start, end < 0 ? -1 : end - start));
        // Later pages are those of frames.
        if (page.html.isEmpty() && part.has("Content-Type: text/html")) {
            if (end < 0)
                refuseAsDamaged();
            page.html = part.content();
            page.charset = charset.match(part.headers).captured(1).toLatin1();
        } else if (part.has("Content-Type: text/css")) {
            page.styleSheets << part.content();
        }
        start = end;
    }
    if (page.html.isEmpty())
        refuseAsDamaged();
    return page;
}

} // namespace parlor::app
