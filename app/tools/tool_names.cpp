#include "app/tools/tool_names.h"

#include <QHash>
#include <QRegularExpression>

namespace parlor::app {
namespace {

constexpr qsizetype longestToolName = 64;

QString fitName(const QString& name) {
    static const QRegularExpression unfit("[^A-Za-z0-9_-]");
    return name.left(longestToolName).replace(unfit, "_");
}

} // namespace

void nameTools(const std::vector<Tool*>& tools, QSet<QString> taken) {
    QHash<QString, int> claims;
    for (const Tool* tool : tools)
        ++claims[fitName(tool->ownName)];
    std::vector<Tool*> clashing;
    for (Tool* tool : tools) {
        tool->name = fitName(tool->ownName);
        if (claims[tool->name] > 1 || taken.contains(tool->name))
            clashing.push_back(tool);
        else
            taken << tool->name;
    }
    for (Tool* tool : clashing) {
        const QString wanted = fitName(tool->server.left(24) + u'_' + tool->ownName);
        tool->name = wanted;
        for (int number = 2; taken.contains(tool->name); ++number)
            tool->name = wanted.left(longestToolName - 6) + u'_' + QString::number(number);
        taken << tool->name;
    }
}

} // namespace parlor::app
