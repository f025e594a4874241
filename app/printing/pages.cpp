#include "app/printing/pages.h"

#include "engine/base/fail.h"

#include <QLocale>

namespace parlor::app {
namespace {

/// The window's text of 15 pixels becomes 10 points.
constexpr int pixelsPerInch = 108;
constexpr double pageMargin = 0.8 * pixelsPerInch;
/// How far a shade may go on below the last line of a page.
constexpr double shadeOverhang = 16;

/// The territories are those of Unicode's CLDR.
QPageSize localPaper() {
    static const QList<QLocale::Territory> withLetter{
        QLocale::Belize,      QLocale::Canada,     QLocale::Chile,        QLocale::Colombia,  QLocale::CostaRica,
        QLocale::ElSalvador,  QLocale::Guatemala,  QLocale::Mexico,       QLocale::Nicaragua, QLocale::Panama,
        QLocale::Philippines, QLocale::PuertoRico, QLocale::UnitedStates, QLocale::Venezuela};
    return {withLetter.contains(QLocale().territory()) ? QPageSize::Letter : QPageSize::A4};
}

double topOf(const Galley::Slug& slug) {
    return slug.area.top();
}

/// The first slug that starts at that height or below it.
qsizetype slugFrom(const Galley& galley, double top) {
    return std::ranges::lower_bound(galley.slugs, top, {}, topOf) - galley.slugs.begin();
}

/// After the last slug from `first` on that fits in `room` and that a page may end with. `first` if there is none.
qsizetype endOfPage(const Galley& galley, qsizetype first, double room, bool keepsTies) {
    const QList<Galley::Slug>& slugs = galley.slugs;
    qsizetype end = first;
    bool tied = false;
    for (qsizetype i = first; i < slugs.size() && slugs[i].area.bottom() - topOf(slugs[first]) <= room; ++i) {
        tied = tied || (keepsTies && slugs[i].keepsWithNext);
        // Slugs that stand side by side go together.
        if (i + 1 == slugs.size() || (topOf(slugs[i + 1]) > topOf(slugs[i]) && !std::exchange(tied, false)))
            end = i + 1;
    }
    return end;
}

} // namespace

Pages::Pages(QIODevice& file, const QString& title, Press& press) : writer_(&file), press_(press) {
    writer_.setTitle(title);
    writer_.setCreator("Parlor");
    writer_.setResolution(pixelsPerInch);
    writer_.setPageSize(localPaper());
    writer_.setPageMargins({});
    if (!painter_.begin(&writer_))
        fail("The PDF cannot be started.");
    corner_ = {pageMargin, pageMargin};
    room_ = QSize(int(writer_.width() - 2 * pageMargin), int(writer_.height() - 2 * pageMargin));
}

void Pages::print(Galley galley, double gap) {
    std::ranges::stable_sort(galley.slugs, {}, topOf);
    used_ += used_ > 0 ? gap : 0;
    bool atTop = used_ == 0;
    for (qsizetype first = 0; first < galley.slugs.size();) {
        const double room = room_.height() - used_;
        qsizetype end = endOfPage(galley, first, room, true);
        if (end == first && atTop)
            end = std::max(endOfPage(galley, first, room, false), first + 1);
        if (end > first)
            draw(galley, first, end);
        first = end;
        if (first == galley.slugs.size())
            break;
        turn();
        atTop = true;
        for (const auto& [top, bottom, tableBottom] : std::as_const(galley.headers)) {
            if (bottom <= topOf(galley.slugs[first]) && topOf(galley.slugs[first]) < tableBottom)
                draw(galley, slugFrom(galley, top), slugFrom(galley, bottom));
        }
    }
}

void Pages::draw(const Galley& galley, qsizetype first, qsizetype end) {
    const double top = topOf(galley.slugs[first]);
    double bottom = top;
    for (qsizetype i = first; i < end; ++i)
        bottom = std::max(bottom, galley.slugs[i].area.bottom());
    const double next = end < galley.slugs.size() ? topOf(galley.slugs[end]) : galley.height;
    bottom = std::clamp(next, bottom, bottom + shadeOverhang);

    painter_.save();
    painter_.translate(corner_ + QPointF(0, used_ - top));
    painter_.setPen(Qt::NoPen);
    for (Galley::Shade shade : galley.shades) {
        shade.area.setTop(std::max(shade.area.top(), top));
        shade.area.setBottom(std::min(shade.area.bottom(), bottom));
        if (shade.area.height() > 0) {
            painter_.setBrush(shade.colour);
            painter_.drawRoundedRect(shade.area, shade.radius, shade.radius);
        }
    }
    for (qsizetype i = first; i < end; ++i) {
        if (const Galley::Slug& slug = galley.slugs[i]; slug.draw) {
            painter_.save();
            painter_.translate(slug.area.topLeft());
            slug.draw(painter_);
            painter_.restore();
        }
    }
    painter_.restore();
    used_ += bottom - top;
}

void Pages::drawNumber() {
    QFont font = press_.font();
    font.setPixelSize(12);
    font.setStyleStrategy(QFont::PreferNoShaping);
    painter_.setFont(font);
    painter_.setPen(press_.colour("muted"));
    painter_.drawText(QRectF(corner_.x(), corner_.y() + room_.height(), room_.width(), pageMargin), Qt::AlignCenter,
                      QString::number(number_));
}

void Pages::turn() {
    drawNumber();
    if (!writer_.newPage())
        fail("Page {} of the PDF cannot be started.", number_ + 1);
    ++number_;
    used_ = 0;
}

void Pages::finish() {
    drawNumber();
    if (!painter_.end())
        fail("The PDF cannot be finished.");
}

} // namespace parlor::app
