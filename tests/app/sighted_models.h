#pragma once

#include "app/pictures/picture_file.h"
#include "tests/support/test_data.h"

namespace parlor::test {

inline QString samplePicture(const QString& name) {
    return QString::fromStdString(referenceData("pictures").string()) + u'/' + name;
}

inline app::PictureFile samplePictureFile(const std::string& name) {
    return app::PictureFile(QByteArray::fromStdString(readFile(referenceData("pictures") / name)));
}

/// The folder of a tiny model that sees, which also holds its GGUF files.
inline std::filesystem::path sightedModel(const std::string& name) {
    return referenceData("sighted") / name;
}

} // namespace parlor::test
