#pragma once

#include <QString>

class QJsonObject;

/// What can be said of a model from its size, its names and the hub's description, with no file at hand.
namespace parlor::app {

enum class Fit {
    Fits,
    Tight,    ///< The computer has the memory, but it is in use.
    TooLarge, ///< It would run from the disk.
};

/// `heldBytes` is the memory of a model that would make way.
Fit fitOf(qint64 weightBytes, qint64 heldBytes = 0);

/// In a few words.
QString describeFit(Fit fit);

/// False for a quantisation such as "IQ4_KS". True for a name that is not a quantisation's.
bool canDecode(const QString& variant);

/// Why Parlor cannot chat with the GGUF files, or the safetensors, of a repository that the hub describes so. Empty if
/// nothing is known against them.
QString obstacleIn(const QJsonObject& description, bool isGguf);

/// Likewise for one variant, whose name may tell more.
QString obstacleTo(const QString& variant, const QJsonObject& description);

/// What the user should hear before a download; empty if it should run and fit.
QString warningFor(const QString& variant, qint64 bytes, const QJsonObject& description);

} // namespace parlor::app
