#include "engine/layers/experts.h"

#include <algorithm>
#include <cmath>

namespace parlor {
namespace {

/// One token's passage through one expert.
struct Visit {
    std::uint32_t token;
    float weight;
};

/// A batch's visits, in the order of their experts.
struct Routes {
    struct Group {
        const FeedForward* expert;
        Interval visits;
    };
    std::span<Visit> visits;
    std::span<Group> groups; ///< Only of the experts that have visits.
    std::size_t largestGroup = 0;
};

Routes route(Workspace& workspace, const Experts& layer, const Rows& logits) {
    const std::size_t chosen = layer.router.spec.chosen;
    const auto choices = workspace.take<ExpertChoice>(logits.tokens * chosen);
    const Rows rooms = workspace.takeForWorkers(layer.router.roomSize());
    workspace.forEachToken(logits.tokens, [&](std::size_t token, std::size_t worker) {
        layer.router.choose(logits[token], rooms[worker], choices.subspan(token * chosen, chosen));
    });

    // A counting sort.
    Routes routes{workspace.take<Visit>(choices.size()), workspace.take<Routes::Group>(layer.experts.size())};
    const auto next = workspace.take<std::size_t>(layer.experts.size());
    std::ranges::fill(next, 0);
    for (const ExpertChoice& choice : choices)
        ++next[choice.expert];
    std::size_t groups = 0;
    for (std::size_t expert = 0, start = 0; expert < next.size(); ++expert) {
        const std::size_t count = std::exchange(next[expert], start);
        if (count > 0)
            routes.groups[groups++] = {&layer.experts[expert], {start, start + count}};
        routes.largestGroup = std::max(routes.largestGroup, count);
        start += count;
    }
    routes.groups = routes.groups.first(groups);
    for (std::size_t i = 0; i < choices.size(); ++i)
        routes.visits[next[choices[i].expert]++] = {static_cast<std::uint32_t>(i / chosen), choices[i].weight};
    return routes;
}

void activate(Workspace& workspace, const Routes& routes, const ProductInput& input, const ProductInput& inner) {
    const Workspace::Scope scope(workspace, "gate and up");
    const FeedForward& any = *routes.groups.front().expert;
    const ProductInput gathered(workspace, routes.visits.size(), {&any.gate, &any.up}, input.productTokens());
    workspace.forEachToken(routes.visits.size(), [&](std::size_t visit, std::size_t) {
        gathered.copyRow(input, routes.visits[visit].token, visit);
    });

    const std::size_t units = any.gate.rows();
    const std::size_t taskUnits = rowsPerTask(workspace, any.gate.parts.front(), input.productTokens());
    const std::size_t tasksEach = divideUp(units, taskUnits);
    const Rows tiles = workspace.takeForWorkers(2 * routes.largestGroup * taskUnits);
    workspace.pool().forEach(routes.groups.size() * tasksEach, [&](std::size_t task, std::size_t worker) {
        const Routes::Group& group = routes.groups[task / tasksEach];
        const std::size_t first = task % tasksEach * taskUnits;
        group.expert->activate(workspace, worker, {first, std::min(units, first + taskUnits)},
                               gathered.slice(group.visits), tiles[worker].data(), inner.slice(group.visits));
    });
}

/// A task sums some columns over all the experts, so that no two threads add to the same output.
void addDown(Workspace& workspace, const Routes& routes, const ProductInput& inner, const Rows& sums) {
    const Workspace::Scope scope(workspace, "down");
    const Matrix& any = routes.groups.front().expert->down.parts.front();
    const std::size_t taskRows = rowsPerTask(workspace, any, inner.productTokens());
    const Rows tiles = workspace.takeForWorkers(routes.largestGroup * taskRows);
    workspace.pool().forEach(divideUp(sums.width, taskRows), [&](std::size_t task, std::size_t worker) {
        const Interval rows{task * taskRows, std::min(sums.width, (task + 1) * taskRows)};
        for (const Routes::Group& group : routes.groups) {
            const Rows tile{tiles[worker].data(), group.visits.size(), rows.size(), taskRows};
            multiplyRows(workspace, worker, group.expert->down, rows, inner.slice(group.visits), tile.overwrite());
            for (std::size_t index = 0; index < tile.tokens; ++index) {
                const Visit visit = routes.visits[group.visits.begin + index];
                workspace.kernels.scale(tile[index].data(), tile.width, visit.weight, nullptr,
                                        sums[visit.token].data() + rows.begin, true);
            }
        }
    });
}

void addGatedShared(Workspace& workspace, const FeedForward& shared, const Linear& gate, const Source& source,
                    const Rows& sums) {
    const Workspace::Scope scope(workspace);
    const Rows logits = multiply(workspace, gate, source);
    const Rows results = workspace.takeRows(sums.tokens, sums.width);
    shared.run(workspace, source, results.overwrite());
    workspace.forEachToken(sums.tokens, [&](std::size_t token, std::size_t) {
        const float weight = 1 / (1 + std::exp(-logits[token][0]));
        for (std::size_t i = 0; i < sums.width; ++i)
            sums[token][i] += weight * results[token][i];
    });
}

} // namespace

void Experts::run(Workspace& workspace, const Source& source, const Outputs& outputs) const {
    const Workspace::Scope scope(workspace, "experts");
    const std::size_t tokens = source.rows.tokens;
    const FeedForward& any = experts.front();

    // Everything reads the source before anything is added to the outputs, which may be the same rows.
    const Rows sums = workspace.takeRows(tokens, any.down.rows());
    if (shared && !sharedGate)
        shared->run(workspace, source, sums.overwrite());
    else
        workspace.forEachToken(tokens, [&](std::size_t token, std::size_t) { std::ranges::fill(sums[token], 0.0F); });
    if (shared && sharedGate)
        addGatedShared(workspace, *shared, *sharedGate, source, sums);

    const Source routerSource{source.rows, routerNorm ? &*routerNorm : source.norm};
    const Routes routes = route(workspace, *this, multiply(workspace, routerLogits, routerSource));
    const std::size_t usualGroup = routes.visits.size() / routes.groups.size();
    const ProductInput inner(workspace, routes.visits.size(), {&any.down}, usualGroup);
    activate(workspace, routes, ProductInput(workspace, source, {&any.gate, &any.up}, usualGroup), inner);
    addDown(workspace, routes, inner, sums);

    workspace.forEachToken(tokens, [&](std::size_t token, std::size_t) {
        float* output = outputs.data + token * outputs.stride;
        for (std::size_t i = 0; i < sums.width; ++i)
            output[i] = sums[token][i] + (outputs.accumulate ? output[i] : 0);
    });
}

} // namespace parlor
