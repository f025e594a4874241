#pragma once

#include <QStringList>

namespace parlor::app {

class Omissions;

struct Slide {
    bool isHidden = false;
    QString title = {};
    QString body = {};
    QString background = {}; ///< The text of its master and layout.
    QString footer = {};
    QString comments = {};
    QString notes = {};
};

/// Writes each slide as a page, so that slides can be chosen and cited.
class SlidePages {
public:
    static constexpr int mostSlides = 10'000;

    explicit SlidePages(Omissions& omissions) : omissions_(omissions) {}

    void add(const Slide& slide, const Omissions& leftOut);
    const QStringList& pages() const { return pages_; }

private:
    Omissions& omissions_;
    QStringList pages_;
    QString lastBackground_;
    QString lastFooter_;
    qsizetype length_ = 0;
};

} // namespace parlor::app
