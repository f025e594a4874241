#include "app/documents/slides/odp.h"

#include "app/documents/odt/odt.h"
#include "app/documents/odt/shape.h"
#include "app/documents/omissions.h"
#include "app/documents/slides/slide.h"

namespace parlor::app {
namespace {

class OdpReader {
public:
    explicit OdpReader(Omissions& omissions) : slides_(omissions) {}

    QStringList pages(const OfficeFile& file) {
        readOdfContent(file, leftOut_, [&](const OdfContent& content) {
            content.xml.children([&](const QString& name) {
                if (name == u"master-page")
                    readMaster(content);
                else if (name == u"presentation")
                    content.xml.children([&](const QString& part) { readPart(content, part); });
            });
        });
        return slides_.pages();
    }

private:
    void readMaster(const OdfContent& content) {
        XmlPart& xml = content.xml;
        QString& text = backgrounds_[xml.attribute(u"name")];
        xml.children([&](const QString& name) {
            if (isOdtShape(name) && xml.attribute(u"class").isEmpty())
                addLine(text, content.block({}));
        });
        // A master's pictures and drawings are ornaments.
        leftOut_ = {};
    }

    void readPart(const OdfContent& content, const QString& name) {
        if (name.endsWith(u"-decl")) {
            const QString id = name.chopped(5) + content.xml.attribute(u"name");
            footers_[id] = content.xml.text().trimmed();
        } else if (name == u"page") {
            const Slide slide = readSlide(content);
            slides_.add(slide, std::exchange(leftOut_, {}));
        }
    }

    Slide readSlide(const OdfContent& content) {
        XmlPart& xml = content.xml;
        const QString style = xml.attribute(u"style-name");
        Slide slide{.isHidden = content.styles.hides("drawing-page", style),
                    .background = backgrounds_.value(xml.attribute(u"master-page-name"))};
        for (const QString& part : margins_)
            if (content.styles.showsOnSlide(style, part))
                addLine(slide.footer, footers_.value(part + xml.attribute(QString("use-%1-name").arg(part))));
        xml.children([&](const QString& name) {
            const QString kind = xml.attribute(u"class");
            if (name == u"annotation")
                addLine(slide.comments, content.block({}));
            else if (name == u"notes")
                xml.children([&](const QString&) { addShape(content, slide.notes, xml.attribute(u"class")); });
            else if (margins_.contains(kind))
                addShape(content, slide.footer, {});
            else
                addShape(content, kind == u"title" ? slide.title : slide.body, kind);
        });
        return slide;
    }

    /// An empty placeholder shows only while editing.
    void addShape(const OdfContent& content, QString& lines, const QString& kind) const {
        const QString name = content.xml.name();
        if ((isOdtShape(name) || name == u"a") && !isTrue(content.xml.attribute(u"placeholder")) &&
            kind != u"page-number" && !margins_.contains(kind))
            addLine(lines, content.block({}));
    }

    const QStringList margins_{"header", "date-time", "footer"};
    SlidePages slides_;
    Omissions leftOut_; ///< Of the present slide.
    QHash<QString, QString> backgrounds_;
    QHash<QString, QString> footers_;
};

} // namespace

QStringList readOdp(const OfficeFile& file, Omissions& omissions) {
    return OdpReader(omissions).pages(file);
}

} // namespace parlor::app
