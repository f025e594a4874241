#pragma once

#include "app/inference/requests.h"

#include <QObject>
#include <QVariant>
#include <QtQmlIntegration/qqmlintegration.h>

#include <deque>

namespace parlor::app {

/// The figures that are always in view.
class Gauges : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Chat")

    Q_PROPERTY(double tokensPerSecond READ tokensPerSecond NOTIFY changed)
    Q_PROPERTY(int usedTokens READ usedTokens NOTIFY changed)
    Q_PROPERTY(int pinnedTokens READ pinnedTokens NOTIFY changed)
    Q_PROPERTY(int promptTokens READ promptTokens NOTIFY changed)
    Q_PROPERTY(int readTokens READ readTokens NOTIFY changed)
    /// Whether a picture has still to be encoded.
    Q_PROPERTY(bool looking READ isLooking NOTIFY changed)
    /// Of the reading and the encoding together, from 0 to 1.
    Q_PROPERTY(double promptProgress READ promptProgress NOTIFY changed)
    Q_PROPERTY(bool writing READ isWriting NOTIFY changed)
    Q_PROPERTY(QVariantList speeds READ speeds NOTIFY speedsChanged)
    Q_PROPERTY(int mostSpeeds READ mostSpeeds CONSTANT)

public:
    /// Tokens a second in each of the latest half seconds of the reply under way, or of the last one.
    QVariantList speeds() const { return speeds_; }
    static int mostSpeeds() { return 30; }
    /// Over the latest second or so while a reply streams, so that a change of threads shows; then over all of it.
    double tokensPerSecond() const { return tokensPerSecond_; }
    int usedTokens() const { return fill_.used; }
    int pinnedTokens() const { return fill_.pinned; }
    int promptTokens() const { return stats_.promptTokens; }
    int readTokens() const { return stats_.readTokens; }
    bool isLooking() const { return stats_.spentEffort < stats_.pictureEffort; }
    double promptProgress() const {
        return (stats_.readTokens + stats_.spentEffort) /
               std::max(1.0, 1.0 * stats_.promptTokens + stats_.pictureEffort);
    }
    bool isWriting() const { return stats_.replyTokens > 0; }

    void showProgress(const ReplyStats& stats, CacheFill fill);
    void showResult(const ReplyStats& stats);
    void showCache(CacheFill fill);

signals:
    void changed();
    void speedsChanged();

private:
    void sampleSpeed();
    void clearSpeeds();

    QVariantList speeds_;
    ReplyStats sampled_; ///< Where the next of them starts.
    std::deque<ReplyStats> recent_;
    ReplyStats stats_;
    double tokensPerSecond_ = 0;
    CacheFill fill_;
};

} // namespace parlor::app
