#pragma once

#include "app/documents/text/markup.h"

#include <functional>
#include <optional>

namespace parlor::app {

/// Lays text out in lines as a browser does: runs of white space are one space, and a block starts a line.
class TextFlow {
public:
    void addWords(QStringView text, const Look& look);
    /// With its white space as it is.
    void addVerbatim(QStringView text, const Look& look = {});
    void breakLine();
    /// What `fill` adds stands on lines of its own, the first after `marker` and the others after `indent`.
    void addBlock(const std::function<void()>& fill, const QString& marker = {}, const QString& indent = {});
    QString take();

private:
    void endParagraph();

    QString text_;
    MarkedText paragraph_;
    std::optional<Look> space_; ///< One that waits for a word to follow it.
    bool startsLine_ = true;
    QString lead_; ///< Of the next line.
    QString indent_;
};

} // namespace parlor::app
