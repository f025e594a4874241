#include "app/documents/slides/slide.h"

#include "app/documents/omissions.h"
#include "app/documents/refusal.h"
#include "app/documents/text/markup.h"

namespace parlor::app {

void SlidePages::add(const Slide& slide, const Omissions& leftOut) {
    if (pages_.size() == mostSlides)
        throw Refusal(Refusal::tr("It has more than %L1 slides. Attach a part of it.").arg(mostSlides));
    QString page = slide.isHidden ? labelled("Hidden slide") : QString();
    if (!slide.title.isEmpty())
        addLine(page, headingMark(1) + slide.title.simplified());
    addLine(page, slide.body);
    // What stands on slide after slide is given once.
    if (!slide.background.isEmpty() && std::exchange(lastBackground_, slide.background) != slide.background)
        addLine(page, labelled("Background", slide.background));
    if (!slide.footer.isEmpty() && std::exchange(lastFooter_, slide.footer) != slide.footer)
        addLine(page, labelled("Footer", slide.footer));
    addLine(page, slide.comments);
    if (!slide.notes.isEmpty())
        addLine(page, labelled("Notes", slide.notes));
    length_ += page.size() + slide.background.size() + slide.footer.size();
    checkLength(length_);
    pages_ << page;
    omissions_.add(leftOut, static_cast<int>(pages_.size()));
}

} // namespace parlor::app
