#include "engine/text/picture_slots.h"

#include "engine/base/fail.h"

namespace parlor {

jinja::Text contentWithPictures(const Message& message, jinja::Origin origin, std::string_view sign) {
    if (!message.pictures.empty() && message.role != "user" && message.role != "tool")
        fail("Only a user's or a tool's message can have pictures, and this one is from \"{:.80}\".", message.role);
    const std::string_view content = message.content;
    jinja::Text text;
    std::size_t done = 0;
    for (const Picture& picture : message.pictures) {
        if (picture.place < done || picture.place > content.size())
            fail("A message's pictures must be in the order of their places, and within its content.");
        text.append(content.substr(done, picture.place - done), origin).append(sign);
        done = picture.place;
    }
    return text.append(content.substr(done), origin);
}

std::vector<std::size_t> findSigns(const jinja::Text& text, std::string_view sign) {
    std::vector<std::size_t> found;
    for (std::size_t at = text.view().find(sign); at != std::string_view::npos; at = text.view().find(sign, at + 1))
        if (!text.isMarked(at, at + sign.size()))
            found.push_back(at);
    return found;
}

jinja::Text fillSlots(const jinja::Text& text, const PictureMarkup& markup, std::span<const Message> messages,
                      std::vector<jinja::Text::Mark>& ranges) {
    const std::vector<std::size_t> slots = findSigns(text, markup.slot);
    if (slots.size() != markup.texts.size())
        fail("The chat template shows {} of the conversation's {} pictures.", slots.size(), markup.texts.size());
    jinja::Text filled;
    std::size_t done = 0;
    ranges.clear();
    for (std::size_t message = 0; message < messages.size(); ++message)
        for (std::size_t count = 0; count < messages[message].pictures.size(); ++count) {
            const std::size_t picture = ranges.size();
            const std::size_t start = filled.append(text, done, slots[picture]).size();
            ranges.push_back({start, filled.append(markup.texts[picture]).size(), static_cast<jinja::Origin>(message)});
            done = slots[picture] + markup.slot.size();
        }
    return filled.append(text, done, text.size());
}

} // namespace parlor
