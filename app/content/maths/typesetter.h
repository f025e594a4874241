#pragma once

#include "app/content/block.h"

#include <QFutureWatcher>
#include <QHash>

namespace parlor::app::maths {

/// Typesets the formulas of one message, on a thread that all share and that starts with the first formula.
class Typesetter : public QObject {
    Q_OBJECT

public:
    /// The LaTeX, and whether it is displayed.
    using Key = std::pair<QString, bool>;
    using Results = QHash<Key, TypesetPointer>;

    struct Batch {
        Results results;
        bool gaveUp = false;
    };

    Typesetter();
    ~Typesetter() override;

    /// Gives each formula in `block` what it looks like. Returns false if some must wait for `request`.
    bool resolve(Block& block);
    /// Starts on those that `resolve` did not have, unless others are under way.
    void request();

signals:
    void finished();

private:
    bool resolve(Runs& runs);
    void receive();

    Results known_;
    Results wanted_;
    bool busy_ = false;
    /// A message gets one formula that takes too long, and the rest stay as their source.
    bool gaveUp_ = false;
    QFutureWatcher<Batch> watcher_;
};

} // namespace parlor::app::maths
