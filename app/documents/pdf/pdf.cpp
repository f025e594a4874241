#include "app/documents/pdf/pdf.h"

#include "app/documents/omissions.h"
#include "app/documents/pdf/annotations.h"
#include "app/documents/pdf/visibility.h"
#include "app/documents/refusal.h"

namespace parlor::app {
namespace {

using namespace pdf;

Canvas canvasFor(const Object& page) {
    const Matrix quarterTurn{0, -1, 1, 0, 0, 0};
    Matrix upright;
    for (int turns = page.inherited("Rotate").integer() / 90 & 3; turns > 0; --turns)
        upright = upright.then(quarterTurn);
    QRectF box = upright.bounds(page.inherited(page.inherited("CropBox") ? "CropBox" : "MediaBox").numbers());
    if (box.isEmpty())
        box = QRectF(-1e5, -1e5, 2e5, 2e5);
    return {{box}, upright};
}

bool hasDrawing(const Canvas& canvas) {
    return canvas.hasSlantedLines || std::ranges::any_of(canvas.shapes, [&](const QRectF& shape) {
               return std::ranges::none_of(canvas.page.glyphs,
                                           [&](const layout::Glyph& glyph) { return shape.contains(glyph.middle); }) &&
                      std::ranges::none_of(canvas.page.fields,
                                           [&](const layout::Field& field) { return shape.intersects(field.box); });
           });
}

/// Large operators, tall brackets, and the pieces that those are made of.
bool hasLargeSigns(const layout::Glyphs& glyphs) {
    for (std::size_t i = 0; i < glyphs.size(); ++i) {
        const QChar sign = glyphs[i].text.size() == 1 ? glyphs[i].text[0] : QChar();
        const bool isTall = i + 1 < glyphs.size() && glyphs[i].size > 1.7 * glyphs[i + 1].size;
        if ((sign >= u'⎛' && sign <= u'⎳') || QStringView(u"∑∏∫∬∮").contains(sign) ||
            (isTall && QStringView(u"([{").contains(sign)))
            return true;
    }
    return false;
}

QString readPage(Shared& shared, const Object& page, int number, Omissions& omissions, QList<int>& scanned) {
    Canvas canvas = canvasFor(page);
    drawPage(shared, page, canvas);
    addCovers(page, canvas);
    dropUnseenText(canvas);
    addAnnotations(shared, page, canvas, omissions, number);
    const bool isDrawnOn = hasDrawing(canvas);
    const bool hasFormulas = canvas.hasLargeSigns || hasLargeSigns(canvas.page.glyphs);
    QString text = layout::textOf(std::move(canvas.page));
    omissions.add(Omission::Damage, shared.file.takeDamage() ? 1 : 0, number);
    omissions.add(Omission::HiddenText, canvas.hasHiddenText ? 1 : 0, number);
    // A page without text is named as such, and so is one in fonts that do not say which characters their shapes are.
    const qsizetype unreadable = text.count(QChar::ReplacementCharacter);
    if (text.isEmpty() || unreadable * 3 > text.size()) {
        if (!text.isEmpty() || canvas.pictures > 0 || isDrawnOn)
            scanned << number;
        return {};
    }
    omissions.add(Omission::Picture, canvas.pictures, number);
    omissions.add(Omission::Drawing, isDrawnOn ? 1 : 0, number);
    omissions.add(Omission::FormulaLayout, hasFormulas ? 1 : 0, number);
    omissions.add(Omission::Character, static_cast<int>(unreadable), number);
    return text;
}

void countWholeFile(const Object& catalogue, Omissions& omissions) {
    const Object files = catalogue["Names"]["EmbeddedFiles"];
    std::size_t names = files["Names"].items().size();
    for (const Object& part : files["Kids"].items())
        names += std::max<std::size_t>(part["Names"].items().size(), 2);
    omissions.add(Omission::Object, static_cast<int>(names / 2));
    // An XFA form is left out only where there are no ordinary fields, which it would merely repeat.
    if (catalogue["AcroForm"]["XFA"] && catalogue["AcroForm"]["Fields"].items().empty())
        omissions.add(Omission::Form);
}

} // namespace

PdfPages readPdf(const QByteArray& bytes, Omissions& omissions, const std::stop_token& stop) try {
    File file(bytes, [&stop] { return stop.stop_requested(); });
    Shared shared(file);
    std::map<int, QStringList> described = descriptions(file.catalogue());
    countWholeFile(file.catalogue(), omissions);

    PdfPages pages;
    qsizetype length = 0;
    for (const Object& page : file.pages()) {
        QString text = readPage(shared, page, static_cast<int>(pages.texts.size()) + 1, omissions, pages.scanned);
        if (!text.isEmpty())
            addLine(text, described[page.id()].join(u'\n'));
        checkLength(length += text.size());
        pages.texts << text;
    }
    return pages;
} catch (const Error&) {
    throw;
} catch (const std::runtime_error&) {
    refuseAsDamaged();
} catch (const std::logic_error&) {
    refuseAsDamaged();
}

} // namespace parlor::app
