#include "app/conversation/oversize.h"

#include "app/inference/model_controller.h"

namespace parlor::app {
namespace {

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

QString Oversize::warning() const {
    const int messageTokens = documentTokens + textTokens;
    const QString counts =
        systemTokens > 0 ? tr("This message has %L1 tokens, the system prompt has %L2, and the context holds %L3.")
                               .arg(messageTokens)
                               .arg(systemTokens)
                         : tr("This message has %L1 tokens, and the context holds %L2.").arg(messageTokens);
    return counts.arg(context) + u' ' + tr("Sent as it is, the model would forget its start.");
}

QVariantList Oversize::ways(const ModelController& /*models*/) const {
    const bool canGrow = Room{longestContext, room().taken}.left() >= documentTokens;
    QVariantList list{way(tr("A larger context"),
                          tr("The model reads all of it, in a context of %L1 tokens.").arg(largerContext()), {},
                          canGrow ? QString() : tr("This model takes at most %L1 tokens.").arg(longestContext))};
    if (documentTokens == 0)
        return list;

    const QString obstacle = room().left() < context / 4 ? tr("Your own words leave too little room. Shorten them.")
                             : hasQuestion               ? QString()
                                                         : tr("First write what you want to know, or to have done.");
    const int parts = (documentTokens + room().forPart() - 1) / room().forPart();
    return list << way(tr("The best passages"), tr("For questions. Each gets the passages that match its words."), {},
                       obstacle)
                << way(tr("Part by part"), tr("For a summary or a translation, in about %L1 parts.").arg(parts), {},
                       obstacle);
}

} // namespace parlor::app
