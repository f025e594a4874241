#include "engine/text/jinja/budget.h"

namespace parlor::jinja {
namespace {

thread_local Budget* current = nullptr;

[[noreturn]] void stopGrowth() {
    throw Runaway("The chat template was stopped because what it builds grows too large.");
}

} // namespace

Budget::Budget(const Limits& limits) : left_(limits) {
    current = this;
}

Budget::~Budget() {
    current = nullptr;
}

void Budget::spend(std::size_t steps) {
    if (!current)
        return;
    if (steps > current->left_.steps)
        throw Runaway("The chat template was stopped because it runs too long.");
    current->left_.steps -= steps;
}

void Budget::allowText(std::size_t bytes) {
    if (current && bytes > current->left_.textBytes)
        stopGrowth();
}

void Budget::allowItems(std::size_t count, std::size_t bytesEach) {
    if (current && bytesEach > 0 && count > current->left_.memory / bytesEach)
        stopGrowth();
}

Budget::Memory::Memory(std::size_t bytes) {
    if (!current)
        return;
    allowItems(bytes, 1);
    current->left_.memory -= bytes;
    bytes_ = bytes;
}

Budget::Memory::~Memory() {
    if (current)
        current->left_.memory += bytes_;
}

void Nesting::stop() {
    throw Runaway("The chat template was stopped because it nests or recurses too deeply.");
}

} // namespace parlor::jinja
