#pragma once

#include "app/printing/galley.h"
#include "app/printing/press.h"

#include <QPdfWriter>

namespace parlor::app {

/// Cuts galleys into the numbered pages of a PDF.
class Pages {
public:
    /// Both must outlive this. Throws an Error, as the other calls do.
    Pages(QIODevice& file, const QString& title, Press& press);

    /// Within the margins.
    QSizeF room() const { return room_; }
    /// The gap above it is dropped at the top of a page.
    void print(Galley galley, double gap);
    void finish();

private:
    void draw(const Galley& galley, qsizetype first, qsizetype end);
    void drawNumber();
    void turn();

    QPdfWriter writer_;
    QPainter painter_;
    Press& press_;
    QPointF corner_;
    QSizeF room_;
    /// How much of the page's height is taken.
    double used_ = 0;
    int number_ = 1;
};

} // namespace parlor::app
