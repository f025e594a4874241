#include "app/documents/pdf/annotations.h"

#include "app/documents/omissions.h"
#include "app/documents/refusal.h"
#include "app/documents/text/encodings.h"

namespace parlor::app::pdf {
namespace {

constexpr int hiddenFlags = 2 | 32;
constexpr int passwordFlag = 1 << 13;
constexpr int pushButtonFlag = 1 << 16;
constexpr std::size_t mostAnnotations = 5000;

bool isAmong(const std::string& name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
}

/// It should be ASCII, but many programs write UTF-8.
QString addressOf(const Object& address) {
    const QByteArray bytes = QByteArray::fromStdString(address.bytes());
    return bytes.isValidUtf8() ? QString::fromUtf8(bytes) : address.text();
}

class AnnotationReader {
public:
    AnnotationReader(Shared& shared, Canvas& canvas, Omissions& omissions, int page)
        : shared_(shared), canvas_(canvas), omissions_(omissions), page_(page) {}

    void read(const Object& annotation) {
        const std::string type = annotation["Subtype"].name();
        if ((annotation["F"].integer() & hiddenFlags) != 0 || type == "Popup" ||
            shared_.hiddenLayers.contains(annotation["OC"].id()))
            return;
        if (type == "Widget")
            return addField(annotation);
        if (type == "Link")
            return addLink(annotation);

        QString text = annotation["Contents"].text();
        QString subject;
        if (isAmong(type, {"Highlight", "StrikeOut", "Underline", "Squiggly"})) {
            subject =
                mark(annotation, [&](Look& look) { (type == "StrikeOut" ? look.struck : look.highlighted) = true; });
        } else if (type == "FreeText") {
            // What is typed on a page is mostly the answer to a form without fields.
            text = text.isEmpty() ? shown(annotation) : text;
            canvas_.page.fields.push_back({boxOf(annotation), "Note", std::exchange(text, {})});
        } else if (type == "Stamp" || type == "Watermark") {
            addStamp(annotation);
        } else if (isAmong(type, {"Ink", "Line", "Square", "Circle", "Polygon", "PolyLine"})) {
            omissions_.add(Omission::Drawing, 1, page_);
        } else if (isAmong(type, {"FileAttachment", "Sound", "Movie", "Screen", "RichMedia", "3D"})) {
            omissions_.add(Omission::Object, 1, page_);
        }
        if (!text.trimmed().isEmpty())
            canvas_.page.notes.push_back({boxOf(annotation), commentLine(annotation["T"].text(), subject, text)});
    }

private:
    QRectF boxOf(const Object& annotation) const { return canvas_.upright.bounds(annotation["Rect"].numbers()); }

    /// Changes the look of the glyphs under it, and returns their text.
    QString mark(const Object& annotation, const std::function<void(Look&)>& change) {
        constexpr std::size_t mostCorners = 8 * 200;
        const std::vector<double> corners = annotation["QuadPoints"].numbers();
        std::vector<QRectF> boxes;
        for (std::size_t i = 0; i + 8 <= std::min(corners.size(), mostCorners); i += 8)
            boxes.push_back(canvas_.upright.bounds({&corners[i], &corners[i] + 8}));
        if (boxes.empty())
            boxes.push_back(boxOf(annotation));
        layout::Page marked{canvas_.page.box};
        for (layout::Glyph& glyph : canvas_.page.glyphs) {
            if (std::ranges::any_of(boxes, [&](const QRectF& box) { return box.contains(glyph.middle); })) {
                if (annotation["Contents"] && std::ssize(marked.glyphs) <= longestSubject)
                    marked.glyphs.emplace_back(glyph).look = {};
                change(glyph.look);
            }
        }
        return layout::textOf(marked);
    }

    void addLink(const Object& annotation) {
        if (const QString target = addressOf(annotation["A"]["URI"]).simplified(); !target.isEmpty())
            mark(annotation, [&](Look& look) { look.link = target; });
    }

    /// The text of its appearance.
    QString shown(const Object& annotation) {
        Canvas own{{canvas_.page.box}, canvas_.upright};
        drawAppearance(shared_, annotation["AP"]["N"], annotation["Rect"], own);
        canvas_.pictures += own.pictures;
        return layout::textOf(own.page);
    }

    void addStamp(const Object& annotation) {
        const int pictures = canvas_.pictures;
        QString text = shown(annotation);
        if (text.isEmpty() && pictures == canvas_.pictures)
            text = QString::fromStdString(annotation["Name"].name());
        canvas_.page.notes.push_back({boxOf(annotation), labelled("Stamp", text)});
    }

    void addField(const Object& widget) {
        const std::string type = widget.inherited("FT").name();
        const int flags = widget.inherited("Ff").integer();
        const Object value = widget.inherited("V");
        const QString name = widget.inherited(widget.inherited("TU") ? "TU" : "T").text().simplified();
        if (type == "Btn" && (flags & pushButtonFlag) == 0)
            return canvas_.page.fields.push_back(
                {boxOf(widget), name, checkBox(isChecked(widget, value.name())), true});

        // The appearance has the value as it is formatted, such as 15% for 0.15. But a program that fills in a form may
        // leave an old one, so it counts only where the form has a format.
        const bool isFormatted = static_cast<bool>(widget.inherited("AA")["F"]);
        QString text = type == "Btn" || !value || isFormatted || type == "Sig" ? shown(widget) : QString();
        if (type == "Sig" && value)
            text = labelled("Signed", text.isEmpty() ? value["Name"].text() : text);
        else if (type == "Ch" && text.isEmpty())
            text = chosen(widget, value);
        else if (type == "Tx" && text.isEmpty())
            text = value.isStream()
                       ? decodeText(QByteArray::fromStdString(shared_.file.data(value))).value_or(DecodedText()).text
                       : value.text();
        if (type == "Tx" && (flags & passwordFlag) != 0)
            text.fill(u'*');
        if (!text.trimmed().isEmpty() && (type != "Ch" || value))
            canvas_.page.fields.push_back({boxOf(widget), name, text});
    }

    /// The buttons of a group share a value, which names the one that is on.
    static bool isChecked(const Object& widget, const std::string& value) {
        const std::string state = widget["AS"].name();
        const Object looks = widget["AP"]["N"];
        if (!state.empty() && state != "Off")
            return true;
        return !value.empty() && value != "Off" && (looks ? static_cast<bool>(looks[value]) : state.empty());
    }

    /// An option may be a pair of the value that is kept and the text that is shown.
    static QString chosen(const Object& widget, const Object& value) {
        QHash<QString, QString> texts;
        for (const Object& option : widget.inherited("Opt").items())
            if (const std::vector<Object> pair = option.items(); pair.size() == 2)
                texts[pair[0].text()] = pair[1].text();
        QStringList choices;
        for (const Object& choice : value.isArray() ? value.items() : std::vector{value})
            choices << texts.value(choice.text(), choice.text());
        return choices.join(", ");
    }

    Shared& shared_;
    Canvas& canvas_;
    Omissions& omissions_;
    int page_;
};

} // namespace

void addAnnotations(Shared& shared, const Object& page, Canvas& canvas, Omissions& omissions, int pageNumber) {
    const std::vector<Object> annotations = page["Annots"].items();
    if (annotations.size() > mostAnnotations)
        throw Refusal(Refusal::tr("A page has more than %L1 fields, links and comments. Attach a copy without it.")
                          .arg(mostAnnotations));
    AnnotationReader reader(shared, canvas, omissions, pageNumber);
    for (const Object& annotation : annotations) {
        shared.file.checkStop();
        reader.read(annotation);
    }
}

void addCovers(const Object& page, Canvas& canvas) {
    for (const Object& annotation : page["Annots"].items())
        if (annotation["Subtype"].name() == "Square" && (annotation["F"].integer() & hiddenFlags) == 0 &&
            !annotation["IC"].items().empty() && annotation["CA"].number(1) >= 1 && annotation["ca"].number(1) >= 1 &&
            annotation["FillOpacity"].number(1) >= 1 && annotation["BM"].name() != "Multiply")
            canvas.add({.box = canvas.upright.bounds(annotation["Rect"].numbers()), .isSolid = true});
}

std::map<int, QStringList> descriptions(const Object& catalogue) {
    std::map<int, QStringList> found;
    std::set<int> seen;
    // Each element with its page, the next one last.
    std::vector<std::pair<Object, int>> waiting{{catalogue["StructTreeRoot"], 0}};
    while (!waiting.empty()) {
        auto [element, page] = waiting.back();
        waiting.pop_back();
        if (element.id() != 0 && !seen.insert(element.id()).second)
            continue;
        page = element["Pg"] ? element["Pg"].id() : page;
        const std::string type = element["S"].name();
        if (const QString text = element["Alt"].text().simplified();
            !text.isEmpty() && (type == "Figure" || type == "Formula"))
            found[page != 0 ? page : element["K"]["Pg"].id()]
                << labelled(type == "Figure" ? "Picture" : "Formula", text);
        const std::vector<Object> children = element.isArray() ? element.items() : std::vector{element["K"]};
        for (auto child = children.rbegin(); child != children.rend(); ++child)
            if (*child && !child->isNumber())
                waiting.emplace_back(*child, page);
    }
    return found;
}

} // namespace parlor::app::pdf
