#include "tests/support/full_disk.h"

// Only so that a program links whose other tests run here.
namespace parlor::test {

FullDisk::FullDisk(const QString& /*folder*/, int /*allowed*/) {
    qFatal("No disk can be filled on Windows. Skip this test there.");
}

FullDisk::~FullDisk() {
    qFatal("No disk was filled.");
}

bool FullDisk::hasRefused() const {
    return false;
}

bool FullDisk::hasUnsynced(const QString& /*ending*/) const {
    return false;
}

} // namespace parlor::test
