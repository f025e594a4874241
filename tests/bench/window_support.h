#pragma once

#include "tests/support/screen.h"

#include <QElapsedTimer>
#include <QStringList>
#include <QTemporaryDir>

#include <fmt/core.h>
#include <functional>
#include <random>

namespace parlor::bench {

constexpr int repeats = 9;

/// Call before the application is made. It then needs no display, and leaves the user's own files alone.
inline void runOffScreenIn(const QString& home) {
    static const QTemporaryDir runtime;
    qputenv("XDG_RUNTIME_DIR", runtime.path().toUtf8());
    for (const char* variable : {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"})
        qputenv(variable, home.toUtf8());
    test::useScreenOf({1920, 1200});
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    qputenv("QT_QUICK_BACKEND", "software");
}

/// Text whose words follow Zipf's law: a few English ones first, and then 50,000 made of English's letters.
class Writer {
public:
    Writer() {
        const QString letters =
            "eeeeeeeeeeeetttttttttaaaaaaaaooooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrrddddllllcccuuummwwffggyyppbvk";
        std::vector<double> weights;
        while (words_.size() < 50'000) {
            QString& word = words_.emplace_back(3 + random_() % 8, u' ');
            for (QChar& letter : word)
                letter = letters[static_cast<qsizetype>(random_() % letters.size())];
        }
        for (qsizetype rank = 1; rank <= words_.size(); ++rank)
            weights.push_back(1.0 / static_cast<double>(rank));
        rank_ = {weights.begin(), weights.end()};
    }

    QString sentences(int count) {
        QString text;
        for (int i = 0; i < count * 12; ++i)
            text += words_[rank_(random_)] + (i % 12 < 11 ? " " : i % 48 < 47 ? ". " : ".\n\n");
        return text.trimmed();
    }

private:
    std::mt19937 random_;
    QStringList words_{"the", "of", "and", "to", "a", "in", "is", "that", "for", "with"};
    std::discrete_distribution<int> rank_;
};

/// `work` returns a count to show.
inline void report(const QString& name, const std::function<void()>& prepare,
                   const std::function<qsizetype(int)>& work) {
    std::vector<double> times;
    qsizetype count = 0;
    for (int run = 0; run < repeats; ++run) {
        prepare();
        QElapsedTimer timer;
        timer.start();
        count = work(run);
        times.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
    }
    std::ranges::sort(times);
    fmt::print("{:<28} {:>6} {:>9.1f} {:>9.1f}\n", name.toStdString(), count, times[repeats / 2], times.back());
}

} // namespace parlor::bench
