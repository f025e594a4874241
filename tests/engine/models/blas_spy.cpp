#include "tests/engine/models/blas_spy.h"

namespace {

std::function<void()> listener;

} // namespace

parlor::test::BlasSpy::BlasSpy(std::function<void()> onProduct) {
    listener = std::move(onProduct);
}

parlor::test::BlasSpy::~BlasSpy() {
    listener = nullptr;
}

// The linker's --wrap option dictates these names.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void __real_cblas_sgemm(int, int, int, int, int, int, float, const float*, int, const float*, int, float, float*, int);
void __real_cblas_sgemv(int, int, int, int, float, const float*, int, const float*, int, float, float*, int);

void __wrap_cblas_sgemm(int order, int transposeA, int transposeB, int m, int n, int k, float alpha, const float* a,
                        int strideA, const float* b, int strideB, float beta, float* c, int strideC) {
    if (listener)
        listener();
    __real_cblas_sgemm(order, transposeA, transposeB, m, n, k, alpha, a, strideA, b, strideB, beta, c, strideC);
}

void __wrap_cblas_sgemv(int order, int transpose, int m, int n, float alpha, const float* a, int strideA,
                        const float* x, int strideX, float beta, float* y, int strideY) {
    if (listener)
        listener();
    __real_cblas_sgemv(order, transpose, m, n, alpha, a, strideA, x, strideX, beta, y, strideY);
}
}
// NOLINTEND(bugprone-reserved-identifier)
