#pragma once

#include "app/content/document_writer.h"
#include "app/content/highlighter.h"

#include <QElapsedTimer>
#include <QFutureWatcher>
#include <QTimer>

namespace parlor::app {

/// Colours the code in a document, one piece at a time. The colours belong to the layout, so the text is not edited.
class CodeColours : public QObject {
public:
    /// Both must outlive this.
    CodeColours(const Blocks& blocks, const DocumentWriter& writer);

    /// Call after each write.
    void update(qsizetype unchanged);

private:
    void requestNext();
    void receive();
    void paint(qsizetype index, const QList<CodeToken>& tokens);

    const Blocks& blocks_;
    const DocumentWriter& writer_;
    /// The blocks before this one have their colours, or are being given them.
    qsizetype done_ = 0;
    qsizetype requestedAt_ = 0;
    QStringList requested_;
    QFutureWatcher<CodeTokens> watcher_;
    QElapsedTimer clock_;
    QTimer rest_;
};

} // namespace parlor::app
