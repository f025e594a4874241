#include "app/documents/web/epub.h"

#include "app/documents/omissions.h"
#include "app/documents/refusal.h"
#include "app/documents/text/markup.h"
#include "app/documents/web/html.h"
#include "app/documents/web/html_tree.h"

#include <QDir>
#include <QUrl>

namespace parlor::app {
namespace {

/// The part that an address in another part leads to.
QString partAt(const QString& from, const QString& address) {
    const QString path = QUrl::fromPercentEncoding(address.section(u'#', 0, 0).toUtf8());
    return QDir::cleanPath(path.startsWith(u'/') ? path.mid(1) : from.left(from.lastIndexOf(u'/') + 1) + path);
}

class ChapterReader {
public:
    ChapterReader(const OfficeFile& file, Omissions& omissions, std::stop_token stop)
        : file_(file), omissions_(omissions), stop_(std::move(stop)) {
        // Books without DRM list their fonts here too.
        const XmlNode encryption = XmlPart(file, "META-INF/encryption.xml").tree();
        for (const XmlNode* each : encryption.descendants(u"CipherReference"))
            encrypted_ << partAt({}, each->attribute(u"URI"));
    }

    QString text(const QString& part, const QString& type) {
        if (encrypted_.contains(part))
            throw Refusal(Refusal::tr("It is protected against copying (DRM). Attach a copy without that."));
        if (type.startsWith(u"image/") && type != u"image/svg+xml") {
            omissions_.add(Omission::Picture);
            return labelled("Picture");
        }
        const QByteArray bytes = file_.bytes(part);
        if (bytes.isEmpty()) {
            omissions_.add(Omission::Damage);
            return {};
        }
        const XmlNode page = parseHtml(decodeHtml(bytes).text, stop_);
        return htmlText(page, linkedSheets(page, part), omissions_, stop_);
    }

private:
    QList<StyleSheet> linkedSheets(const XmlNode& page, const QString& part) {
        constexpr qsizetype mostSheets = 20;
        QList<StyleSheet> sheets;
        for (const XmlNode* link : page.descendants(u"link")) {
            if (link->attribute(u"rel") != u"stylesheet" || !isForScreens(*link) || sheets.size() == mostSheets)
                continue;
            const QString path = partAt(part, link->attribute(u"href"));
            if (!sheets_.contains(path))
                sheets_[path].read(QString::fromUtf8(file_.bytes(path)));
            sheets << sheets_[path];
        }
        return sheets;
    }

    const OfficeFile& file_;
    Omissions& omissions_;
    std::stop_token stop_;
    QSet<QString> encrypted_;
    QHash<QString, StyleSheet> sheets_;
};

} // namespace

QString epubPackage(const OfficeFile& file) {
    return XmlPart(file, "META-INF/container.xml").tree().descendant(u"rootfile").attribute(u"full-path");
}

QString readEpub(const OfficeFile& file, const QString& package, Omissions& omissions, const std::stop_token& stop) {
    const XmlNode book = XmlPart(file, package).tree();
    if (!book)
        refuseAsDamaged();
    QString text;
    for (const auto& [name, label] : {std::pair{u"title", "Title"}, {u"creator", "Author"}})
        for (const XmlNode* each : book.child(u"metadata").descendants(name))
            if (const QString value = each->text.simplified(); !value.isEmpty())
                addLine(text, labelled(label, value));

    QHash<QString, const XmlNode*> items;
    for (const XmlNode& item : book.child(u"manifest").children)
        items[item.attribute(u"id")] = &item;
    ChapterReader chapters(file, omissions, stop);
    for (const XmlNode& entry : book.child(u"spine").children) {
        if (const XmlNode* item = items.value(entry.attribute(u"idref")))
            addLine(text,
                    u'\n' + chapters.text(partAt(package, item->attribute(u"href")), item->attribute(u"media-type")));
        else
            omissions.add(Omission::Damage);
    }
    return text;
}

} // namespace parlor::app
