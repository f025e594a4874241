#pragma once

#include <QRegularExpression>
#include <QTest>

namespace parlor::test {

/// Two warnings tell of the computer and not of Parlor: what its window system lacks, and that none of its fonts has a
/// script, which a tiny model's random bytes may spell.
///
/// Qt Test forgets this before cleanup(), so a test that closes a window there asks for it again.
inline void failOnAnyWarning() {
    QTest::failOnWarning(QRegularExpression("^(?!This plugin does not support|\\s*OpenType support missing)"));
}

} // namespace parlor::test
