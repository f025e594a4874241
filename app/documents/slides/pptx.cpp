#include "app/documents/slides/pptx.h"

#include "app/documents/drawingml/shapes.h"
#include "app/documents/office/office_file.h"
#include "app/documents/office/relationships.h"
#include "app/documents/omissions.h"
#include "app/documents/slides/layouts.h"
#include "app/documents/slides/slide.h"
#include "app/documents/text/markup.h"

namespace parlor::app {
namespace {

bool isSwitchedOff(const XmlNode& node, QStringView attribute) {
    return !node.attribute(attribute).isEmpty() && !isTrue(node.attribute(attribute));
}

class PptxReader {
public:
    PptxReader(const OfficeFile& file, const Relationships& related) : file_(file), layouts_(file) {
        for (const char* type : {"commentAuthors", "authors"}) {
            XmlPart xml(file, related.ofType(type));
            xml.children([&](const QString&) { authors_[xml.attribute(u"id")] = xml.attribute(u"name"); });
        }
    }

    Slide slide(const QString& part, Omissions& omissions) {
        const Relationships related(file_, part);
        const SlideLayout& layout = layouts_.layout(related.ofType("slideLayout"));
        const XmlNode root = XmlPart(file_, part).tree();
        omissions.add(Omission::Damage, root ? 0 : 1);
        omissions.add(Omission::Picture, root.child(u"cSld").child(u"bg").descendant(u"blip") ? 1 : 0);

        Slide slide{.isHidden = isSwitchedOff(root, u"show")};
        const auto readPlaceholder = [&](const XmlNode& shape, const XmlNode& place) {
            const QString kind = placeholderKind(place);
            QString text = bodyText(shape.child(u"txBody"), related, layout.bulletsAt(place));
            if (kind == u"title")
                addLine(slide.title, text);
            else if (kind == u"ftr" || kind == u"dt" || kind == u"hdr")
                addLine(slide.footer, text);
            else if (kind != u"sldNum")
                return text;
            return QString();
        };
        slide.body = ShapeReader{file_, related, omissions, readPlaceholder}.allIn(shapesOf(root));
        slide.background = isSwitchedOff(root, u"showMasterSp") ? QString() : layout.background;
        slide.notes = notes(related.ofType("notesSlide"), omissions);
        addComments(XmlPart(file_, related.ofType("comments")).tree(), related, slide.comments);
        return slide;
    }

private:
    static const XmlNode& shapesOf(const XmlNode& root) { return root.child(u"cSld").child(u"spTree"); }

    QString notes(const QString& part, Omissions& omissions) const {
        if (part.isEmpty())
            return {};
        const Relationships related(file_, part);
        const auto readPlaceholder = [&](const XmlNode& shape, const XmlNode& place) {
            return placeholderKind(place) == u"body" ? bodyText(shape.child(u"txBody"), related) : QString();
        };
        return ShapeReader{file_, related, omissions, readPlaceholder}.allIn(shapesOf(XmlPart(file_, part).tree()));
    }

    /// Older comments have a plain text. Newer ones have paragraphs, and replies.
    void addComments(const XmlNode& list, const Relationships& related, QString& lines) const {
        for (const XmlNode& comment : list.children) {
            addLine(lines, commentLine(authors_.value(comment.attribute(u"authorId")), {},
                                       comment.child(u"text").text + bodyText(comment.child(u"txBody"), related)));
            addComments(comment.child(u"replyLst"), related, lines);
        }
    }

    const OfficeFile& file_;
    SlideLayouts layouts_;
    QHash<QString, QString> authors_;
};

} // namespace

QStringList readPptx(const OfficeFile& file, const QString& mainPart, Omissions& omissions) {
    const Relationships related(file, mainPart);
    const XmlNode presentation = XmlPart(file, mainPart).tree();
    PptxReader reader(file, related);
    SlidePages slides(omissions);
    for (const XmlNode& entry : presentation.child(u"sldIdLst").children) {
        Omissions leftOut;
        const Slide slide = reader.slide(related.withId(entry.relationship()), leftOut);
        slides.add(slide, leftOut);
    }
    return slides.pages();
}

} // namespace parlor::app
