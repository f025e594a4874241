#include "app/documents/web/html.h"

#include "app/documents/maths/formulas.h"
#include "app/documents/maths/latex.h"
#include "app/documents/office/list_numbers.h"
#include "app/documents/office/office_file.h"
#include "app/documents/omissions.h"
#include "app/documents/refusal.h"
#include "app/documents/web/controls.h"
#include "app/documents/web/flow.h"
#include "app/documents/web/html_table.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

QSet<QString> setOf(const QString& names) {
    const QStringList list = names.split(u' ');
    return {list.begin(), list.end()};
}

bool isBlock(const QString& name, const QString& display) {
    static const QSet<QString> tags =
        setOf("address article aside body caption center dd details dialog div dl dt fieldset figcaption figure footer "
              "form header hgroup hr legend li main nav p section summary table td textarea th tr");
    static const QSet<QString> displays = setOf("block flex grid list-item table table-row");
    return displays.contains(display) || (tags.contains(name) && !display.startsWith(u"inline"));
}

/// Typeset maths stands beside a copy in MathML for screen readers, which is the one that says what it means.
const XmlNode* formulaBehind(const XmlNode& element) {
    const XmlNode* formula = nullptr;
    bool isTypeset = false;
    for (const XmlNode& child : element.children) {
        if (const XmlNode& math = child.child(u"math"))
            formula = &math;
        else if (child.attribute(u"aria-hidden") == u"true")
            isTypeset = true;
        else if (child || !child.text.trimmed().isEmpty())
            return nullptr;
    }
    return isTypeset ? formula : nullptr;
}

/// What an element passes on to those in it.
struct Inherited {
    Look look;
    bool keepsSpaces = false;
    bool isInvisible = false;
};

/// Small print may also be moved by a length, as it is in LibreOffice's books.
double riseOf(const QString& name, const Declarations& style) {
    static const QRegularExpression unit("[a-z%]+$");
    QString align = style["vertical-align"];
    if (name == u"sup" || name == u"sub" || align == u"super" || align == u"sub")
        return name == u"sup" || align == u"super" ? 1 : -1;
    if (name != u"span" || !style.contains("font-size"))
        return 0;
    return align == u"baseline" ? -style.value("top").remove(unit).toDouble() : align.remove(unit).toDouble();
}

Inherited inheritedIn(const QString& name, const Declarations& style, Inherited outer) {
    if (const double rise = riseOf(name, style); rise != 0)
        outer.look.height = rise > 0 ? Look::Height::Raised : Look::Height::Lowered;
    outer.look.struck |=
        name == u"s" || name == u"del" || name == u"strike" || style["text-decoration"].contains(u"line-through");
    outer.look.highlighted |= name == u"mark";
    outer.keepsSpaces |=
        name == u"pre" || name == u"textarea" || style["white-space"] == u"pre" || style["white-space"] == u"pre-wrap";
    if (style.contains("visibility"))
        outer.isInvisible = style["visibility"] == u"hidden";
    return outer;
}

/// Pages from Windows give its quotes and dashes by their bytes, as in &#146;, and browsers allow for that.
QString shownCharacters(QString text) {
    for (QChar& character : text)
        if (const char byte = character.toLatin1(); character >= u'\x80' && character < u'\xA0')
            character = decodeAs("windows-1252", {&byte, 1}).append(QChar::ReplacementCharacter).at(0);
    return shownIn(SymbolFont::None, text.remove(QChar(QChar::SoftHyphen)).remove(u'\r'));
}

class PageReader {
public:
    PageReader(QList<StyleSheet> sheets, Omissions& omissions, std::stop_token stop)
        : sheets_(std::move(sheets)), omissions_(omissions), stop_(std::move(stop)) {}

    /// The text of a node, on its own.
    QString apart(const XmlNode& node, const Inherited& outer) {
        TextFlow around = std::exchange(flow_, {});
        add(node, outer);
        return std::exchange(flow_, std::move(around)).take();
    }

private:
    void add(const XmlNode& node, const Inherited& outer) {
        if (stop_.stop_requested())
            throw Cancelled();
        if (!node) {
            addText(node.text, outer);
            return addChildren(node, outer);
        }
        const Declarations style = StyleSheet::of(node, sheets_);
        if (!isShown(node, style))
            return;
        const Inherited own = inheritedIn(node.name, style, outer);
        const QString display = style["display"];
        // Such boxes stand apart without any white space between them.
        const bool partsChildren = display.endsWith(u"flex") || display.endsWith(u"grid");
        const auto fill = [&] {
            if (!addWithoutText(node, own) && !addStructure(node, own))
                addChildren(node, own, partsChildren);
        };
        if (isBlock(node.name, display))
            return flow_.addBlock(fill);
        const bool standsApart = node.name == u"button" || display == u"table-cell" || isBlock(node.name, {});
        flow_.addWords(standsApart ? u" " : u"", {});
        fill();
        flow_.addWords(standsApart ? u" " : u"", {});
    }

    void addChildren(const XmlNode& element, const Inherited& own, bool withSpaces = false) {
        for (const XmlNode& child : element.children) {
            add(child, own);
            flow_.addWords(withSpaces ? u" " : u"", {});
        }
    }

    void addText(const QString& text, const Inherited& own) {
        if (own.isInvisible)
            omissions_.add(Omission::HiddenText, text.trimmed().isEmpty() ? 0 : 1);
        else if (own.keepsSpaces)
            flow_.addVerbatim(shownCharacters(text), own.look);
        else
            flow_.addWords(shownCharacters(text), own.look);
    }

    /// Counts what is not.
    bool isShown(const XmlNode& element, const Declarations& style) {
        static const QSet<QString> unseen = setOf("datalist noembed noframes noscript rp script style template title");
        omissions_.add(Omission::Script, element.name == u"script" ? 1 : 0);
        if (unseen.contains(element.name))
            return false;
        const QString hidden = element.attribute(u"hidden");
        const bool isHidden = style.contains("display")
                                  ? style["display"] == u"none"
                                  : (!hidden.isNull() && hidden != u"until-found") ||
                                        (element.name == u"dialog" && element.attribute(u"open").isNull());
        omissions_.add(Omission::HiddenText, isHidden && !plainTextIn(element).trimmed().isEmpty() ? 1 : 0);
        return !isHidden;
    }

    /// These two return whether the element was of their kind.
    bool addWithoutText(const XmlNode& element, const Inherited& own) {
        static const QSet<QString> objects = setOf("audio canvas embed frame iframe object video");
        const QString& name = element.name;
        if (const XmlNode* formula = name == u"math" ? &element : formulaBehind(element)) {
            const bool isDisplayed = formula->attribute(u"display") == u"block";
            flow_.addVerbatim(latex::delimited(latexFromMathMl(*formula), isDisplayed));
        } else if (const std::optional<QString> control = htmlControlText(element)) {
            addText(u' ' + *control + u' ', own);
        } else if (name == u"img") {
            // An empty description marks an ornament.
            if (const QString description = element.attribute(u"alt"); description.isNull() || !description.isEmpty())
                addLeftOut(Omission::Picture, "Picture", description);
        } else if (name == u"svg") {
            addDrawing(element);
        } else if (objects.contains(name)) {
            addLeftOut(Omission::Object, "Embedded object", element.attribute(u"title"));
        } else {
            return false;
        }
        return true;
    }

    bool addStructure(const XmlNode& element, const Inherited& own) {
        const QString& name = element.name;
        const auto fill = [&] { addChildren(element, own); };
        if (name == u"br") {
            flow_.breakLine();
        } else if (name.size() == 2 && name[0] == u'h' && name[1].isDigit()) {
            flow_.addBlock(fill, headingMark(name[1].digitValue()));
        } else if (name == u"blockquote") {
            flow_.addBlock(fill, "> ", "> ");
        } else if (name == u"pre") {
            const auto fence = [&] { flow_.addVerbatim(u"```"); };
            flow_.addBlock(fence);
            flow_.addBlock(fill);
            flow_.addBlock(fence);
        } else if (name == u"rt" || name == u"q") {
            flow_.addVerbatim(name == u"q" ? u"“" : u"(", own.look);
            fill();
            flow_.addVerbatim(name == u"q" ? u"”" : u")", own.look);
        } else if (name == u"ul" || name == u"ol" || name == u"menu") {
            flow_.addBlock([&] { addItems(element, own); });
        } else if (name == u"table" && isDataTable(element)) {
            flow_.addVerbatim(htmlTableRows(
                element, [&](const XmlNode& part) { return isShown(part, StyleSheet::of(part, sheets_)); },
                [&](const XmlNode& cell) { return apart(cell, own); }));
        } else {
            return false;
        }
        return true;
    }

    void addItems(const XmlNode& list, const Inherited& own) {
        const auto numberIn = [](const XmlNode& element, QStringView attribute, qsizetype usual) {
            constexpr int most = 1'000'000'000;
            bool isNumber = false;
            const int number = element.attribute(attribute).toInt(&isNumber);
            return isNumber ? std::clamp(number, -most, most) : static_cast<int>(usual);
        };
        const int step = list.attribute(u"reversed").isNull() ? 1 : -1;
        const auto count = std::ranges::count(list.children, QStringView(u"li"), &XmlNode::name);
        int next = numberIn(list, u"start", step > 0 ? 1 : count);
        for (const XmlNode& child : list.children) {
            QString marker;
            if (child.name == u"li") {
                const int number = numberIn(child, u"value", next);
                next = number + step;
                marker = list.name == u"ol" ? listNumber(number, list.attribute(u"type")) + ". " : "- ";
            }
            flow_.addBlock([&] { add(child, own); }, marker, "  ");
        }
    }

    void addDrawing(const XmlNode& drawing) {
        if (drawing.attribute(u"aria-hidden") == u"true")
            return;
        QStringList words{drawing.attribute(u"aria-label"), plainTextIn(drawing.child(u"title"))};
        for (const XmlNode* text : drawing.descendants(u"text"))
            words << plainTextIn(*text);
        const QString description = words.join(u' ').simplified();
        if (drawing.child(u"image"))
            addLeftOut(Omission::Picture, "Picture", description);
        else if (description.isEmpty())
            omissions_.add(Omission::Drawing);
        else
            addLeftOut(Omission::Drawing, "Drawing", description);
    }

    void addLeftOut(Omission kind, const QString& label, const QString& description) {
        omissions_.add(kind);
        flow_.addVerbatim(labelled(label, description.simplified()));
    }

    QList<StyleSheet> sheets_;
    Omissions& omissions_;
    std::stop_token stop_;
    TextFlow flow_;
};

} // namespace

DecodedText decodeHtml(const QByteArray& bytes, const QByteArray& charset) {
    // HTML has the declaration within the first 1,024 bytes.
    static const QRegularExpression declaration(R"(<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+))",
                                                QRegularExpression::CaseInsensitiveOption);
    const QByteArray declared = declaration.match(QString::fromLatin1(bytes.left(1024))).captured(1).toLatin1();
    std::optional<DecodedText> decoded = decodeText(bytes, charset.isEmpty() ? declared : charset);
    if (!decoded)
        refuseAsDamaged();
    return std::move(*decoded);
}

QString htmlText(const XmlNode& page, QList<StyleSheet> linked, Omissions& omissions, const std::stop_token& stop) {
    StyleSheet& own = linked.emplaceBack();
    for (const XmlNode* style : page.descendants(u"style"))
        if (isForScreens(*style))
            own.read(plainTextIn(*style));
    return PageReader(std::move(linked), omissions, stop).apart(page, {});
}

} // namespace parlor::app
