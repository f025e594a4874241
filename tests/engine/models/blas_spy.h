#pragma once

#include <functional>

namespace parlor::test {

/// Calls a function before each product that OpenBLAS is asked for, on the thread that asks, while this object lives.
class BlasSpy {
public:
    explicit BlasSpy(std::function<void()> onProduct);
    ~BlasSpy();
    BlasSpy(const BlasSpy&) = delete;
    BlasSpy& operator=(const BlasSpy&) = delete;
};

} // namespace parlor::test
