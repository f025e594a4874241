#pragma once

#include "app/printing/galley.h"
#include "app/printing/press.h"

#include <QTextBlock>
#include <QTextDocument>

namespace parlor::app {

/// Where a text is set, and how.
struct Measure {
    Press* press;
    double width;
    /// No slug may be taller.
    double tallest;
    TextStyle style;
    QColor ink;

    Measure narrowed(double by) const { return {press, width - by, tallest, style, ink}; }
    QFont font() const;
};

/// A text document for paper, which lives for as long as the slugs of its lines do.
class PrintedText {
public:
    explicit PrintedText(Measure measure);

    QTextDocument* document() const { return document_.get(); }
    /// Once it has been written.
    void layOut() const;
    QRectF areaOf(const QTextBlock& block) const;
    /// A slug for each line, measured from the block's top left.
    Galley linesOf(const QTextBlock& block) const;

private:
    Measure measure_;
    std::shared_ptr<QTextDocument> document_ = std::make_shared<QTextDocument>();
};

} // namespace parlor::app
