#pragma once

#include <QTest>

namespace parlor::test {

/// Rows of a property test, in the column `seed`. Each is named after its seed, so a failure prints it. The seeds are
/// the same in every run, unless PARLOR_SEED gives another to start from.
inline void addSeededRows(unsigned count, const std::string& name = "",
                          const std::function<void(QTestData&)>& addOtherColumns = nullptr) {
    const auto first = static_cast<unsigned>(qEnvironmentVariableIntValue("PARLOR_SEED"));
    for (unsigned seed = first; seed < first + count; ++seed) {
        QTestData& row = QTest::addRow("%s%sseed %u", name.c_str(), name.empty() ? "" : ", ", seed) << seed;
        if (addOtherColumns)
            addOtherColumns(row);
    }
}

} // namespace parlor::test
