#include "engine/cpu/cpu_device.h"
#include "engine/cpu/feed_forward.h"

#include <algorithm>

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

/// A counting sort.
Routes groupByExpert(Workspace& workspace, std::span<const FeedForward> experts, const Rows& choices) {
    const std::size_t chosen = choices.width / 2;
    const auto forEachChoice = [&](const auto& visit) {
        for (std::size_t token = 0; token < choices.tokens; ++token)
            for (std::size_t index = 0; index < chosen; ++index)
                visit(static_cast<std::size_t>(choices[token][index]),
                      Visit{static_cast<std::uint32_t>(token), choices[token][chosen + index]});
    };
    Routes routes{workspace.take<Visit>(choices.tokens * chosen), workspace.take<Routes::Group>(experts.size())};
    const auto next = workspace.take<std::size_t>(experts.size());
    std::ranges::fill(next, 0);
    forEachChoice([&](std::size_t expert, Visit) { ++next[expert]; });
    std::size_t groups = 0;
    for (std::size_t expert = 0, start = 0; expert < next.size(); ++expert) {
        const std::size_t count = std::exchange(next[expert], start);
        if (count > 0)
            routes.groups[groups++] = {&experts[expert], {start, start + count}};
        routes.largestGroup = std::max(routes.largestGroup, count);
        start += count;
    }
    routes.groups = routes.groups.first(groups);
    forEachChoice([&](std::size_t expert, Visit visit) { routes.visits[next[expert]++] = visit; });
    return routes;
}

void activateExperts(Workspace& workspace, const Routes& routes, const ProductInput& input, const ProductInput& inner) {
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
        activateUnits(workspace, worker, *group.expert, {first, std::min(units, first + taskUnits)},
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

} // namespace

/// The tokens are grouped by expert, so that each expert's weights are read once.
void CpuDevice::mixExperts(std::span<const FeedForward> experts, const Tensor& choices, const Source& source,
                           const Target& target) {
    const Workspace::Scope scope(workspace_);
    const PrefetchTuner::Timing timing(workspace_.prefetchTuner, experts.data(), choices.rows);
    const FeedForward& any = experts.front();
    const Routes routes = groupByExpert(workspace_, experts, rowsOf(choices));
    const std::size_t usualGroup = routes.visits.size() / routes.groups.size();
    const auto inner = ProductInput::inParts(workspace_, routes.visits.size(), {&any.down}, usualGroup);
    activateExperts(workspace_, routes, ProductInput(workspace_, source, {&any.gate, &any.up}, usualGroup), inner);
    inner.joinParts(workspace_);

    const Rows sums = rowsOf(target.tensor);
    if (!target.accumulates)
        workspace_.forEachToken(sums.tokens,
                                [&](std::size_t token, std::size_t) { std::ranges::fill(sums[token], 0.0F); });
    addDown(workspace_, routes, inner, sums);
}

} // namespace parlor
