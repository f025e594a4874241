#include "app/server/library_models.h"

#include "app/library/core/library_settings.h"
#include "app/library/core/model_names.h"
#include "app/library/core/verdicts.h"
#include "app/storage/paths.h"

namespace parlor::server {

std::vector<LibraryModel> libraryModels() {
    const app::Verdicts verdicts;
    const app::Findings findings = app::discoverModels(app::placesToLook(app::LibrarySettings()));
    std::vector<LibraryModel> models;
    for (const app::FoundModel& model : findings.models)
        models.push_back({app::listedName(model).toStdString(), app::pathOf(model.path),
                          verdicts.recall(model).value_or(app::Verdict()).runs()});
    return models;
}

} // namespace parlor::server
