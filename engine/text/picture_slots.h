#pragma once

#include "engine/text/jinja/text.h"
#include "engine/text/message.h"

namespace parlor {

/// Stands for a picture in a turn's content, where it counts as the template's own: U+FFFC.
inline constexpr std::string_view pictureSign = "\xEF\xBF\xBC";

/// How a model that sees wants a conversation's pictures in its prompt.
struct PictureMarkup {
    std::string slot = {};               ///< What a template writes for a picture.
    std::string slotInText = {};         ///< What to write for a template that knows nothing of pictures.
    std::vector<std::string> texts = {}; ///< What replaces the slot, for each picture in turn.
};

/// A message's content, with `sign` at each picture's place.
jinja::Text contentWithPictures(const Message& message, jinja::Origin origin, std::string_view sign);

/// Where the template's own bytes spell `sign`.
std::vector<std::size_t> findSigns(const jinja::Text& text, std::string_view sign);

/// Replaces each slot. `ranges` gets the bytes of each picture, with its message as their origin. Throws an Error
/// unless there is a slot for each picture.
jinja::Text fillSlots(const jinja::Text& text, const PictureMarkup& markup, std::span<const Message> messages,
                      std::vector<jinja::Text::Mark>& ranges);

} // namespace parlor
