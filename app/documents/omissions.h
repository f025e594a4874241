#pragma once

#include <QList>
#include <QString>

#include <map>

class QJsonArray;

namespace parlor::app {

/// What a file holds that its text does not.
enum class Omission {
    Picture,
    Drawing,
    Chart,
    Object, ///< Of another program, or a file inside the file.
    Formula,
    FormulaLayout, ///< A PDF's formula whose characters are there, but not how they are arranged.
    Character,     ///< One whose font does not say what it is.
    Deletion,
    HiddenText,
    HiddenRow,
    HiddenColumn,
    HiddenSheet,
    Result, ///< Of a sheet's formula, which the program that wrote it did not calculate.
    Script,
    Form,
    Damage,
};

/// How many of each were left out, page by page.
class Omissions {
public:
    /// Page 0 is the file as a whole.
    void add(Omission kind, int count = 1, int page = 0);
    /// Takes all of the others as this page's.
    void add(const Omissions& others, int page);
    bool isEmpty() const { return counts_.empty(); }
    /// Those of the whole file and of some pages, which are in ascending order.
    Omissions on(const QList<int>& pages) const;
    /// Such as "Left out: 2 pictures, 1 drawing". Empty if there are none.
    QString description() const;

    QJsonArray toJson() const;
    static Omissions fromJson(const QJsonArray& json);

    bool operator==(const Omissions&) const = default;

private:
    std::map<std::pair<Omission, int>, int> counts_;
};

} // namespace parlor::app
