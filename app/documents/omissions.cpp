#include "app/documents/omissions.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonObject>

#include <array>

namespace parlor::app {
namespace {

struct Wording {
    const char* key; ///< Saved with chats.
    const char* one;
    const char* many;
};

/// In the order of Omission.
constexpr std::array wordings{
    Wording{"picture", QT_TRANSLATE_NOOP("Attachment", "%L1 picture"), QT_TRANSLATE_NOOP("Attachment", "%L1 pictures")},
    Wording{"drawing", QT_TRANSLATE_NOOP("Attachment", "%L1 drawing"), QT_TRANSLATE_NOOP("Attachment", "%L1 drawings")},
    Wording{"chart", QT_TRANSLATE_NOOP("Attachment", "%L1 chart"), QT_TRANSLATE_NOOP("Attachment", "%L1 charts")},
    Wording{"object", QT_TRANSLATE_NOOP("Attachment", "%L1 embedded object"),
            QT_TRANSLATE_NOOP("Attachment", "%L1 embedded objects")},
    Wording{"formula", QT_TRANSLATE_NOOP("Attachment", "%L1 formula"), QT_TRANSLATE_NOOP("Attachment", "%L1 formulas")},
    Wording{"formulaLayout", QT_TRANSLATE_NOOP("Attachment", "the layout of formulas on %L1 page"),
            QT_TRANSLATE_NOOP("Attachment", "the layout of formulas on %L1 pages")},
    Wording{"character", QT_TRANSLATE_NOOP("Attachment", "%L1 unreadable character"),
            QT_TRANSLATE_NOOP("Attachment", "%L1 unreadable characters")},
    Wording{"deletion", QT_TRANSLATE_NOOP("Attachment", "%L1 tracked deletion"),
            QT_TRANSLATE_NOOP("Attachment", "%L1 tracked deletions")},
    Wording{"hiddenText", QT_TRANSLATE_NOOP("Attachment", "%L1 piece of hidden text"),
            QT_TRANSLATE_NOOP("Attachment", "%L1 pieces of hidden text")},
    Wording{"hiddenRow", QT_TRANSLATE_NOOP("Attachment", "%L1 hidden row"),
            QT_TRANSLATE_NOOP("Attachment", "%L1 hidden rows")},
    Wording{"hiddenColumn", QT_TRANSLATE_NOOP("Attachment", "%L1 hidden column"),
            QT_TRANSLATE_NOOP("Attachment", "%L1 hidden columns")},
    Wording{"hiddenSheet", QT_TRANSLATE_NOOP("Attachment", "%L1 hidden sheet"),
            QT_TRANSLATE_NOOP("Attachment", "%L1 hidden sheets")},
    Wording{"result", QT_TRANSLATE_NOOP("Attachment", "the result of %L1 uncalculated formula"),
            QT_TRANSLATE_NOOP("Attachment", "the results of %L1 uncalculated formulas")},
    Wording{"script", QT_TRANSLATE_NOOP("Attachment", "%L1 script"), QT_TRANSLATE_NOOP("Attachment", "%L1 scripts")},
    Wording{"form", QT_TRANSLATE_NOOP("Attachment", "%L1 XFA form"), QT_TRANSLATE_NOOP("Attachment", "%L1 XFA forms")},
    Wording{"damage", QT_TRANSLATE_NOOP("Attachment", "%L1 damaged part"),
            QT_TRANSLATE_NOOP("Attachment", "%L1 damaged parts")},
};
static_assert(wordings.size() == static_cast<std::size_t>(Omission::Damage) + 1);

} // namespace

void Omissions::add(Omission kind, int count, int page) {
    if (count <= 0)
        return;
    int& total = counts_[{kind, page}];
    total += std::min(count, std::numeric_limits<int>::max() - total);
}

void Omissions::add(const Omissions& others, int page) {
    for (const auto& [place, count] : others.counts_)
        add(place.first, count, page);
}

Omissions Omissions::on(const QList<int>& pages) const {
    Omissions chosen = *this;
    std::erase_if(chosen.counts_, [&](const auto& entry) {
        const int page = entry.first.second;
        return page > 0 && !std::ranges::binary_search(pages, page);
    });
    return chosen;
}

QString Omissions::description() const {
    std::map<Omission, qint64> totals;
    for (const auto& [place, count] : counts_)
        totals[place.first] += count;
    QStringList parts;
    for (const auto& [kind, count] : totals) {
        const Wording& wording = wordings[static_cast<int>(kind)];
        parts << QCoreApplication::translate("Attachment", count == 1 ? wording.one : wording.many).arg(count);
    }
    return parts.isEmpty() ? QString()
                           : QCoreApplication::translate("Attachment", "Left out: %1").arg(parts.join(", "));
}

QJsonArray Omissions::toJson() const {
    QJsonArray json;
    for (const auto& [place, count] : counts_)
        json << QJsonObject{
            {"kind", wordings[static_cast<int>(place.first)].key}, {"page", place.second}, {"count", count}};
    return json;
}

Omissions Omissions::fromJson(const QJsonArray& json) {
    Omissions omissions;
    for (const QJsonValue entry : json)
        for (std::size_t kind = 0; kind < wordings.size(); ++kind)
            if (entry["kind"].toString() == QLatin1String(wordings[kind].key))
                omissions.add(static_cast<Omission>(kind), entry["count"].toInt(), entry["page"].toInt());
    return omissions;
}

} // namespace parlor::app
