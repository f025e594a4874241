#include "app/composer/oversize.h"

#include "app/composer/forecast.h"
#include "app/speeds/speeds.h"

namespace parlor::app {
namespace {

QString toFirstWord(double seconds) {
    return seconds > 0 ? Oversize::tr("%1\nto the first word").arg(describeWait(seconds)) : QString();
}

QVariantMap way(const QString& title, const QString& detail, const QString& time, const QString& obstacle) {
    const bool possible = obstacle.isEmpty();
    return {{"title", title},
            {"detail", possible ? detail : obstacle},
            {"time", possible ? time : ""},
            {"possible", possible}};
}

} // namespace

int Oversize::largerContext() const {
    constexpr int step = 1024;
    const int wanted = documentTokens + room().taken + earlierTokens + step;
    return std::min((wanted + step - 1) / step * step, longestContext);
}

QString Oversize::warning(const Speeds& speeds) const {
    const int messageTokens = documentTokens + textTokens;
    const QString counts =
        systemTokens > 0 ? tr("This message has %L1 tokens, the system prompt has %L2, and the context holds %L3.")
                               .arg(messageTokens)
                               .arg(systemTokens)
                         : tr("This message has %L1 tokens, and the context holds %L2.").arg(messageTokens);
    const double seconds = speeds.secondsToRead(context);
    const QString outcome = seconds > 0
                                ? tr("Sent as it is, the model reads only its end, in %1.").arg(describeWait(seconds))
                                : tr("Sent as it is, the model reads only its end.");
    return counts.arg(context) + u' ' + outcome;
}

QVariantList Oversize::ways(const Speeds& speeds) const {
    const int taken = room().taken;
    const bool canGrow = Room{longestContext, taken}.left() >= documentTokens;
    QVariantList list{
        way(tr("A larger context"),
            tr("The model reads all of it, in a context of %L1 tokens. %2").arg(largerContext()).arg(largerCost),
            toFirstWord(speeds.secondsToRead(earlierTokens + taken + documentTokens, 0, largerContext())),
            canGrow ? QString() : tr("This model takes at most %L1 tokens.").arg(longestContext))};
    if (documentTokens == 0)
        return list;

    const QString obstacle = room().left() < context / 4 ? tr("Your own words leave too little room. Shorten them.")
                             : hasQuestion               ? QString()
                                                         : tr("First write what you want to know, or to have done.");
    // An instalment ends between two paragraphs or sentences, and so falls a little short of its room.
    const int parts = std::max(qRound(1.15 * documentTokens / room().forInstalment()), 2);
    const int partTokens = documentTokens / parts;
    const double reading = parts * speeds.secondsToRead(textTokens + partTokens);
    const double writing = speeds.secondsToWrite(documentTokens);
    const QString inParts = reading > 0 && writing > 0
                                ? tr("%1 to summarise\n%2 to translate")
                                      .arg(describeWait(reading + writing / 6), describeWait(reading + writing))
                                : QString();
    return list << way(tr("The best passages"), tr("For questions. Each gets the passages that match it."),
                       toFirstWord(speeds.secondsToRead(textTokens + room().forPassages(), earlierTokens)), obstacle)
                << way(tr("Part by part"), tr("A reply for each of about %L1 parts.").arg(parts), inParts, obstacle);
}

} // namespace parlor::app
