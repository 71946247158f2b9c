"""A claim strategy, a detector and a pathfinder.

waybench stress --plugin "python3 example.py"
"""

import heapq
import math
from bisect import bisect_left
from collections.abc import Callable, Sequence

import waybench
from waybench import (
    Cell,
    Features,
    Grant,
    Grants,
    Holder,
    Promise,
    Release,
    Round,
    Routes,
    Sweep,
    Sweeps,
    Target,
    Walls,
)

# Culling is done in Python's own floats. This covers their difference from the simulation's.
MARGIN = 1.001


class SortedNodes(waybench.ClaimStrategy):
    """Keeps the nodes sorted by x, and searches outwards from each waiter. It knows every rule."""

    def promise(self) -> Promise:
        return Promise.EXACT

    def supports(self) -> Features:
        return Features.CLAIM_RULES | Features.WALLS

    def load(self, routes: Routes, free: Sequence[bool], threads: int) -> None:
        self.nodes = sorted({(at, route) for route, it in enumerate(routes) for at in it.nodes})
        self.holders: list[list[Holder]] = [[] for _ in routes]
        self.free = {route for route, has_room in enumerate(free) if has_room}

    def on_held(self, routes: Routes, holder: Holder) -> None:
        self.holders[holder.route].append(holder)
        if len(self.holders[holder.route]) >= routes[holder.route].capacity:
            self.free.discard(holder.route)

    def release(self, routes: Routes, route: int) -> None:
        self.free.add(route)

    def on_release(self, routes: Routes, release: Release) -> None:
        holders = self.holders[release.route]
        holders[:] = [it for it in holders if it.agent != release.agent]
        self.release(routes, release.route)

    def claim(self, round: Round, grants: Grants) -> None:
        for turn, waiter in enumerate(round.queue):
            if self.free and (grant := self.nearest(round, turn, self.free.__contains__)):
                self.on_held(round.routes, round.holder(waiter, grant.route))
                grants.push(grant)
            elif waiter.rules.preempts:
                self.preempt(round, turn, grants)

    def preempt(self, round: Round, turn: int, grants: Grants) -> None:
        waiter = round.queue[turn]

        def has_lower(route: int) -> bool:
            return any(it.priority < waiter.rules.priority for it in self.holders[route])

        if grant := self.nearest(round, turn, has_lower):
            holders = self.holders[grant.route]
            victim = min(holders, key=lambda it: (it.priority, -it.since, -it.agent))
            holders[holders.index(victim)] = round.holder(waiter, grant.route)
            grants.push(grant._replace(victim=victim.agent))

    def nearest(self, round: Round, turn: int, is_wanted: Callable[[int], bool]) -> Grant | None:
        """The nearest wanted route that is open to the waiter. The earlier route wins a tie."""
        waiter, nodes = round.queue[turn], self.nodes
        here, reach = waiter.position, waiter.rules.search_radius * MARGIN
        middle = bisect_left(nodes, (here, 0))
        found: dict[int, tuple[float, int] | None] = {}
        for side in range(middle, len(nodes)), range(middle - 1, -1, -1):
            for index in side:
                at, route = nodes[index]
                if abs(at[0] - here[0]) > reach:
                    break
                if is_wanted(route) and math.dist(at, here) <= reach and route not in found:
                    found[route] = node = round.nearest_node(waiter, route)
                    reach = min(reach, math.sqrt(node[0]) * MARGIN) if node else reach
        best = min(((it[0], route, it[1]) for route, it in found.items() if it), default=None)
        return best and Grant(turn, best[1], best[2])


class NearWheels(waybench.Detector):
    """Tests the wheels against each target that they could have reached."""

    def supports(self) -> Features:
        return Features.SHAPES

    def detect(self, chunk: Sweeps) -> None:
        starts, ends = (zip(*columns, strict=True) for columns in chunk.centres())
        for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
            sweep, after = chunk.row(row), 0.0
            reach = math.dist(start, end) + max(math.hypot(*wheel) for wheel in sweep.wheels())
            reach += math.hypot(*end) * 1e-6
            # A credit brings new targets, which the rest of the tick may hit too.
            while (hit := first_hit(sweep, end, reach, after)) and sweep.credit(*hit):
                after = hit[1]


def first_hit(
    sweep: Sweep, centre: Sequence[float], reach: float, after: float
) -> tuple[Target, float] | None:
    hits = [
        (target, at)
        for target in sweep.targets()
        if math.dist(centre, target.checkpoint.centre)
        <= (target.checkpoint.radius + reach) * MARGIN
        for path in sweep.corners()
        if (at := target.checkpoint.hit(path, after)) is not None
    ]
    return min(hits, key=lambda hit: hit[1]) if hits else None


class HeapSearch(waybench.Pathfinder):
    """A* with a binary heap."""

    def find(self, walls: Walls, start: Cell, goal: Cell) -> Sequence[Cell]:
        costs, parents, heap = {start: 0.0}, {start: start}, [(0.0, 0.0, start)]
        while heap and heap[0][2] != goal:
            _, cost, cell = heapq.heappop(heap)
            if cost > costs[cell]:
                continue
            for to, step in walls.steps(cell):
                if cost + step < costs.get(to, math.inf):
                    costs[to], parents[to] = cost + step, cell
                    estimate = costs[to] + walls.distance_without_walls(to, goal)
                    heapq.heappush(heap, (estimate, costs[to], to))
        path = [goal] if heap else []
        while path and path[-1] != start:
            path.append(parents[path[-1]])
        return path[::-1]


if __name__ == "__main__":
    program = waybench.Program()
    program.claims("sorted-nodes", SortedNodes)
    program.detector("near-wheels", NearWheels)
    program.pathfinder("heap-search", HeapSearch)
    program.serve()
