#pragma once

#include <QJSValue>
#include <QJsonArray>
#include <chrono>
#include <memory>

class QJSEngine;

namespace parlor::app::maths {

/// Parses LaTeX with Debian's KaTeX, which is loaded by the first call.
class Katex {
public:
    static constexpr qsizetype longestFormula = 8000;

    explicit Katex(std::chrono::milliseconds patience = std::chrono::seconds(2));
    ~Katex();

    /// The nodes of resources/maths/tree.js. None for a formula that is wrong, too long, or takes too long.
    QJsonArray parse(const QString& latex);
    /// Whether the last one took too long.
    bool gaveUp() const { return gaveUp_; }

private:
    void load();
    bool run(const QString& path);

    std::chrono::milliseconds patience_;
    std::unique_ptr<QJSEngine> engine_;
    QJSValue treeOf_;
    bool knowsChemistry_ = false;
    bool gaveUp_ = false;
};

} // namespace parlor::app::maths
