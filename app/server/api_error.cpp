#include "app/server/api_error.h"

#include "app/pictures/data_url.h"
#include "app/scheduler/guest_model.h"

namespace parlor::server {

ApiError apiErrorOf(const std::exception_ptr& thrown) try {
    std::rethrow_exception(thrown);
} catch (const ApiError& refusal) {
    return refusal;
} catch (const app::NoRoomForGuest& error) {
    return {503, error.what(), "insufficient_memory", "model"};
} catch (const app::BadPicture& problem) {
    return {400, std::string("A picture cannot be used. ") + problem.what(), "invalid_image", "messages"};
} catch (const TooAmbiguous& ambiguity) {
    return {400, ambiguity.what(), "invalid_json_schema"};
} catch (const std::exception& failure) {
    return {500, failure.what()};
}

ApiError noModel() {
    return {503, "No model is loaded. Load one in Parlor, or name one that /v1/models lists.", "model_unavailable",
            "model"};
}

} // namespace parlor::server
