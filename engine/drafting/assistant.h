#pragma once

#include "engine/drafting/drafter.h"

namespace parlor {

/// Gemma 4's head. It attends to the main model's own cache, and so has nothing to catch up with.
class Assistant final : public Drafter {
public:
    Assistant(Pipeline& assistant, Cache& mainCache) : Drafter(assistant), mainCache_(mainCache) {}

    std::size_t wantedRows() const override { return 1; }
    void hear(Interval positions, std::span<const float> finalRows) override;

private:
    bool catchUp(std::span<const Token> text, const std::stop_token& stop) override;
    bool predict(Token last, std::span<float> logits, const std::stop_token& stop) override;

    Cache& mainCache_;
    std::size_t heard_ = 0;  ///< The length that `row_` follows; 0 once a guess has replaced it.
    std::vector<float> row_; ///< The main model's last final row, and then the assistant's own.
};

} // namespace parlor
