#include "app/printing/pdf.h"

#include "app/printing/pages.h"
#include "app/printing/pdf_prose.h"
#include "engine/base/fail.h"

#include <QBuffer>

namespace parlor::app {
namespace {

constexpr double pieceGap = 8;
constexpr double turnGap = 24;

Measure smallPrint(Measure measure, const QString& ink = "muted") {
    measure.style.size = 13;
    measure.ink = measure.style.colour(ink);
    return measure;
}

Galley setLine(const Runs& runs, const Measure& measure, const Shape& shape = {}) {
    return setProse({{Block{shape, runs}}, {}}, measure);
}

Galley setInBubble(const Prose& prose, const Measure& measure) {
    const QPointF inset(14, 10);
    Galley bubble;
    bubble.tie(0);
    bubble.shades.append({{}, measure.style.colour("chip"), 12});
    bubble.place(setProse(prose, measure.narrowed(2 * inset.x())), inset);
    bubble.height += inset.y();
    bubble.shades.first().area = QRectF(0, 0, measure.width, bubble.height);
    return bubble;
}

Galley setThinking(const Thinking& thinking, const Measure& measure) {
    constexpr double indent = 14;
    const Measure quiet = smallPrint(measure.narrowed(indent));
    Galley galley;
    galley.place(setLine({{thinking.label, Run::Italic}}, quiet).keptWithNext(), {indent, 0});
    galley.place(setProse(thinking.prose, quiet), {indent, galley.height + 4});
    galley.shades.append({QRectF(0, 0, 2, galley.height), measure.style.colour("outline")});
    galley.height += 4;
    return galley;
}

Galley setFile(const NamedFile& file, const Measure& measure) {
    return setLine({{file.label + ": "}, {file.name, Run::Bold}, {file.summary.isEmpty() ? "" : " · " + file.summary}},
                   smallPrint(measure));
}

Galley setPicture(const NamedPicture& picture, const Measure& measure) try {
    const QSizeF whole = picture.file.size();
    // A screenshot of a long page needs all the height there is, and a photo does not.
    const QSizeF bounds(measure.width, measure.tallest * (whole.height() > 2 * whole.width() ? 1 : 0.5));
    const QSizeF size = whole.scaled(bounds.boundedTo(whole), Qt::KeepAspectRatio);
    // About 300 pixels to the inch, and for a narrow strip enough to be read when it is enlarged.
    const QImage image = picture.file.decode({std::max(qRound(size.width() * 3), 1200), 16'000});
    const auto draw = [image, size, isPhoto = picture.file.bytes().startsWith("\xFF\xD8")](QPainter& painter) {
        painter.setRenderHint(QPainter::LosslessImageRendering, !isPhoto);
        painter.drawImage(QRectF({}, size), image);
    };
    Galley galley;
    galley.slugs.append({QRectF({}, size), true, draw});
    galley.height = size.height();
    galley.append(setLine({{picture.name.simplified()}}, smallPrint(measure)), 4);
    return galley;
} catch (const BadPicture&) {
    return setFile(NamedFile::ofDamagedPicture(picture.name), measure);
}

Galley setPiece(const Turn::Piece& piece, bool typed, const Measure& measure) {
    return std::visit(
        Cases{[&](const Prose& prose) { return typed ? setInBubble(prose, measure) : setProse(prose, measure); },
              [&](const Thinking& thinking) { return setThinking(thinking, measure); },
              [&](const NamedFile& file) { return setFile(file, measure); },
              [&](const NamedPicture& picture) { return setPicture(picture, measure); },
              [&](const Remark& remark) { return setLine({{remark.text, Run::Italic}}, smallPrint(measure)); }},
        piece);
}

Galley setTitle(const Manuscript& manuscript, const Measure& measure) {
    Galley galley = setLine({{manuscript.title}}, measure, {.kind = Shape::Heading, .headingLevel = 1});
    if (!manuscript.date.isEmpty())
        galley.append(setLine({{manuscript.date}}, smallPrint(measure)), 4);
    galley.height += 12;
    galley.shades.append({QRectF(0, galley.height - 1, measure.width, 1), measure.style.colour("line")});
    return galley;
}

} // namespace

QByteArray toPdf(const Conversation& chat) try {
    const Manuscript manuscript = Manuscript::of(chat);
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    Press press;
    Pages pages(file, manuscript.title, press);
    // What is tallest leaves room for a speaker's name above it, or a table's header.
    const Measure measure{&press, pages.room().width(), pages.room().height() * 0.75, press.style(),
                          press.colour("text")};
    pages.print(setTitle(manuscript, measure), 0);
    for (const Turn& turn : manuscript.turns) {
        Galley galley =
            setLine({{turn.speaker, Run::Bold}}, smallPrint(measure, turn.typed ? "muted" : "link")).keptWithNext();
        // One piece at a time, so that only one picture is decoded.
        for (qsizetype i = 0; i < std::max<qsizetype>(turn.pieces.size(), 1); ++i) {
            if (i < turn.pieces.size())
                galley.append(setPiece(turn.pieces[i], turn.typed, measure), i == 0 ? pieceGap : 0);
            pages.print(std::exchange(galley, {}), i == 0 ? turnGap : pieceGap);
        }
    }
    pages.finish();
    return file.data();
} catch (const std::bad_alloc&) {
    fail("There is not enough memory to make a PDF of this chat.");
}

} // namespace parlor::app
