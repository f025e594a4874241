#include "app/documents/office/comments.h"

#include "app/documents/text/markup.h"

namespace parlor::app {

void Comments::beginSubject(const QString& id) {
    constexpr qsizetype mostOpen = 50;
    if (open_.size() == mostOpen)
        endSubject(QString(open_.first()));
    open_ << id;
}

void Comments::addToSubjects(QStringView text) {
    for (const QString& id : open_)
        if (QString& subject = subjects_[id]; subject.size() <= 2 * longestSubject)
            subject += text.left(2 * longestSubject);
}

void Comments::endSubject(const QString& id) {
    open_.removeAll(id);
    if (waiting_.contains(id)) {
        const Comment comment = waiting_.take(id);
        add(id, comment.author, comment.text);
    }
}

void Comments::add(const QString& id, const QString& author, const QString& text) {
    if (open_.contains(id))
        waiting_[id] = {author, text};
    else
        addLine(lines_, commentLine(author, subjects_.take(id), text));
}

QString Comments::take() {
    addToSubjects(u" ");
    return std::exchange(lines_, {});
}

QString Comments::takeAll() {
    subjects_.clear();
    while (!open_.isEmpty())
        endSubject(QString(open_.first()));
    return take();
}

} // namespace parlor::app
