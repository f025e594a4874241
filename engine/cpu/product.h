#pragma once

#include "engine/cpu/workspace.h"

#include <array>

namespace parlor {

/// Activations in each form that their readers' products want, such as 8-bit blocks.
class ProductInput {
public:
    using Readers = std::initializer_list<const Linear*>;

    /// Takes room from the workspace, to be filled by write(). Where products will read it a slice at a time,
    /// `sliceTokens` is a slice's usual size, by which their kernels are chosen.
    ProductInput(Workspace& workspace, std::size_t tokens, Readers readers, std::size_t sliceTokens = 0);

    /// Takes room, and fills it from `source`.
    ProductInput(Workspace& workspace, const Source& source, Readers readers, std::size_t sliceTokens = 0);

    /// Takes room, to be filled by writePart() and then joinParts().
    static ProductInput inParts(Workspace& workspace, std::size_t tokens, Readers readers, std::size_t sliceTokens = 0);

    std::size_t tokens() const { return tokens_; }
    /// The batch size to choose a product by.
    std::size_t productTokens() const { return productTokens_; }

    ProductInput slice(Interval tokens) const;
    Inputs in(InputForm form) const;

    /// Whole rows. Threads may write different places at once.
    void write(const Rows& values, std::size_t token) const;
    /// Some columns of every row. `column` is a multiple of 32.
    void writePart(const Rows& values, std::size_t column) const;
    void joinParts(Workspace& workspace) const;

    /// From an input that was made for the same readers.
    void copyRow(const ProductInput& other, std::size_t otherToken, std::size_t token) const;

private:
    void takeRoom(Workspace& workspace, InputForm form);
    void convert(const Inputs& floats, std::size_t count, InputForm form, std::size_t token, std::size_t column) const;

    const Kernels* kernels_;
    std::size_t tokens_;
    std::size_t productTokens_;
    std::size_t columns_ = 0;
    std::array<TokenRows<std::byte>, 4> forms_{};
};

void multiplyOnAllThreads(Workspace& workspace, const Linear& linear, const ProductInput& input,
                          const Outputs& outputs);

/// Runs some rows of a one-part product on the calling worker. `outputs` starts at the first of them.
void multiplyRows(Workspace& workspace, std::size_t worker, const Linear& linear, Interval rows,
                  const ProductInput& input, const Outputs& outputs);

/// The rows to give each task, so that the tasks divide evenly among the threads.
std::size_t rowsPerTask(Workspace& workspace, const Matrix& matrix, std::size_t tokens);

} // namespace parlor
