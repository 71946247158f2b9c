"""Claim strategies, detectors and pathfinders for `waybench --plugin`, in Python 3.10 or later.

Copy this file, derive from ClaimStrategy, Detector or Pathfinder, and serve them:

    waybench.Program().claims("mine", Mine).serve()

SPDX-License-Identifier: MIT OR Apache-2.0
"""

from __future__ import annotations

import enum
import faulthandler
import math
import os
import struct
import sys
import time
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

Vec3 = tuple[float, float, float]
"""A point in simulation space, with z up."""
Quat = tuple[float, float, float, float]
"""x, y, z, w."""
Cell = tuple[int, int]
"""The column and the row, counted from the top left."""

_NONE = 0xFFFFFFFF


# The simulation computes in 32 bits. Rounding after each operation gives its very results.


def _f32(value: float) -> float:
    return array("f", (value,))[0]


def _vec3(x: float, y: float, z: float) -> Vec3:
    x, y, z = array("f", (x, y, z))
    return x, y, z


def _add(a: Vec3, b: Vec3) -> Vec3:
    return _vec3(a[0] + b[0], a[1] + b[1], a[2] + b[2])


def _sub(a: Vec3, b: Vec3) -> Vec3:
    return _vec3(a[0] - b[0], a[1] - b[1], a[2] - b[2])


def _scale(a: Vec3, by: float) -> Vec3:
    return _vec3(a[0] * by, a[1] * by, a[2] * by)


def _dot(a: Vec3, b: Vec3) -> float:
    x, y, z = _vec3(a[0] * b[0], a[1] * b[1], a[2] * b[2])
    return _f32(_f32(x + y) + z)


class Counters:
    """A plug-in's own counts in one tick."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def count(self, counter: str, amount: int) -> None:
        """Adds to one of the names that the plug-in's `counters` gives."""
        self._counts[counter] = self._counts.get(counter, 0) + amount


# Claim strategies


class Promise(enum.Enum):
    """What a strategy guarantees about its grants."""

    EXACT = 0
    RACING = 1
    LOOSE = 2


class Limits(NamedTuple):
    """How far a racing or loose strategy may stray from the exact result."""

    factor: float | None = None
    """A grant is at most this many times as far off as the nearest."""
    ticks: int | None = None
    """An agent that could be served is passed over in at most this many ticks of one wait."""


class Features(enum.Flag):
    """The claim rules and shapes that a scenario uses or a plug-in knows. Join them with `|`."""

    NONE = 0
    CAPACITY = 1
    TAGS = 2
    SEARCH_RADIUS = 4
    PRIORITY = 8
    PREEMPTION = 16
    CLAIM_RULES = 31
    WALLS = 32
    RECTANGLES = 64
    BOXES = 128
    SHAPES = 192


class AgentRules(NamedTuple):
    """What an agent may claim, and before whom."""

    needs: int
    """A bit for each tag that a route must have."""
    search_radius: float
    """It may be infinite."""
    priority: int
    preempts: bool

    def reaches(self, distance_squared: float) -> bool:
        """Whether a node at this squared distance is within the search radius."""
        return distance_squared <= _f32(self.search_radius * self.search_radius)


class Route(NamedTuple):
    """One route of the map. It has at least one node."""

    nodes: Sequence[Vec3]
    capacity: int
    region: int
    """Only a waiter in the same region can walk to it."""
    tags: int


Routes = Sequence[Route]


class Waiter(NamedTuple):
    """An agent in the queue."""

    agent: int
    since: int
    """The tick in which it joined the queue."""
    position: Vec3
    rules: AgentRules
    region: int

    def distance_squared(self, node: Vec3) -> float:
        """The squared distance by which "nearest" is defined, rounding included."""
        offset = _sub(node, self.position)
        return _dot(offset, offset)


class Holder(NamedTuple):
    """An agent that has held a route since the tick of its grant."""

    agent: int
    route: int
    since: int
    priority: int


class ReleaseReason(enum.Enum):
    """Why a holder left its route."""

    SCRIPT = 0
    MAP = 1
    REMOVED = 2
    HIDDEN = 3
    FLAG = 4
    HOLD = 5


class Release(NamedTuple):
    """A holder's leaving of its route."""

    agent: int
    route: int
    reason: ReleaseReason
    tick: int


@dataclass(frozen=True)
class Round:
    """A strategy's input for one tick."""

    routes: Routes
    queue: Sequence[Waiter]
    """All waiting agents, in serving order."""
    newcomers: Sequence[int]
    """The indexes in the queue of those who have joined or been teleported since the last round."""
    tick: int
    threads: int
    """How many threads to use."""

    def nearest_node(self, waiter: Waiter, route: int) -> tuple[float, int] | None:
        """The squared distance to a route's nearest node, and that node, if the route is open."""
        nodes, _, region, tags = self.routes[route]
        if tags & waiter.rules.needs != waiter.rules.needs or region != waiter.region:
            return None
        nearest = min((waiter.distance_squared(at), node) for node, at in enumerate(nodes))
        return nearest if waiter.rules.reaches(nearest[0]) else None

    def holder(self, waiter: Waiter, route: int) -> Holder:
        """What a waiter becomes if it is granted `route` in this round."""
        return Holder(waiter.agent, route, self.tick, waiter.rules.priority)


class Grant(NamedTuple):
    """Gives `route` to the agent at index `waiter` of the queue, who walks first to its `node`."""

    waiter: int
    route: int
    node: int
    victim: int | None = None
    """The agent from whom the route is taken."""


class Grants(Counters):
    """A strategy's output for one tick, in any order."""

    def __init__(self) -> None:
        super().__init__()
        self._list: list[Grant] = []
        self._conflicts = 0

    def push(self, grant: Grant) -> None:
        """Adds a grant."""
        self._list.append(grant)

    def add_conflicts(self, conflicts: int) -> None:
        """Counts attempts that had to wait or be made again because of another thread."""
        self._conflicts += conflicts


class ClaimStrategy(ABC):
    """Grants free routes to waiting agents. Each simulation gets a new instance."""

    @abstractmethod
    def promise(self) -> Promise:
        """Which rules the audit checks."""

    @abstractmethod
    def load(self, routes: Routes, free: Sequence[bool], threads: int) -> None:
        """Forgets everything and starts on `routes`, of which those marked in `free` have room."""

    @abstractmethod
    def release(self, routes: Routes, route: int) -> None:
        """A holder has left `route`. It is not called for one that this strategy preempted."""

    @abstractmethod
    def claim(self, round: Round, grants: Grants) -> None:
        """Serves the queue. Called once in each tick in which an agent waits."""

    def counters(self) -> Sequence[str]:
        """The names under which it counts its own work: letters, digits and `_`."""
        return ()

    def limits(self) -> Limits:
        """How far it may stray, if it is not exact."""
        return Limits()

    def supports(self) -> Features:
        """The claim rules that it knows. A scenario that uses another is refused."""
        return Features.NONE

    def configure(self, features: Features, rules: Sequence[AgentRules]) -> None:
        """Called once, before the first `load`, with what the scenario uses."""

    def on_held(self, routes: Routes, holder: Holder) -> None:
        """Called after `load` for each agent that already holds a route, as on resuming."""

    def on_release(self, routes: Routes, release: Release) -> None:
        """Override this to learn who left a route and why. It then replaces `release`."""
        self.release(routes, release.route)


# Detectors


class Pose(NamedTuple):
    """`rotation` turns a vehicle's own axes (forward, left, up) into the world's."""

    position: Vec3
    rotation: Quat

    def _place(self, offsets: Sequence[Vec3]) -> list[Vec3]:
        qx, qy, qz, qw = self.rotation
        x, y, z, w = (_scale((qx + qx, qy + qy, qz + qz), part) for part in (qx, qy, qz, qw))
        forward = _vec3(1 - _f32(y[1] + z[2]), x[1] + w[2], x[2] - w[1])
        left = _vec3(x[1] - w[2], 1 - _f32(x[0] + z[2]), y[2] + w[0])
        up = _vec3(x[2] + w[1], y[2] - w[0], 1 - _f32(x[0] + y[1]))
        turned = (
            _add(_add(_scale(forward, a), _scale(left, b)), _scale(up, c)) for a, b, c in offsets
        )
        return [_add(self.position, offset) for offset in turned]


class Checkpoint(NamedTuple):
    """A sphere, or a one-way disc that is crossed along its `normal`.

    With a `half_size` it is a box or a rectangle, and `radius` is that of the sphere round it. A
    box's is along x, y and z, and its z may be infinite. A rectangle's y is along `left`, and its z
    along `up`.
    """

    id: int
    centre: Vec3
    radius: float
    normal: Vec3 | None
    half_size: Vec3 | None
    left: Vec3
    up: Vec3

    def hit(self, path: tuple[Vec3, Vec3], after: float) -> float | None:
        """The first instant, from `after` on, at which a point going straight along `path` hits it.

        Instants run from 0, the tick's start, to 1, its end.
        """
        start, end = _sub(path[0], self.centre), _sub(path[1], self.centre)
        delta, radius_squared = _sub(end, start), _f32(self.radius * self.radius)

        def distance_squared(at: float) -> float:
            point = _add(start, _scale(delta, at))
            return _dot(point, point)

        if self.normal is not None:
            behind, beyond = _dot(start, self.normal), _dot(end, self.normal)
            if not behind < 0 <= beyond:
                return None
            at = _f32(behind / _f32(behind - beyond))
            if self.half_size is None:
                is_within = distance_squared(at) <= radius_squared
            else:
                point, (_, aside, above) = _add(start, _scale(delta, at)), self.half_size
                is_within = (
                    abs(_dot(point, self.left)) <= aside and abs(_dot(point, self.up)) <= above
                )
            return at if at >= after and is_within else None
        if self.half_size is not None:
            enters, leaves = after, 1.0
            for place, step, half in zip(start, delta, self.half_size, strict=True):
                if step != 0:
                    faces = [_f32(_f32(face - place) / step) for face in (-half, half)]
                    enters, leaves = max(enters, min(faces)), min(leaves, max(faces))
                elif abs(place) > half:
                    return None
            return enters if enters <= leaves else None
        if distance_squared(after) <= radius_squared:
            return after
        if (length_squared := _dot(delta, delta)) == 0:
            return None
        # From the closest approach rather than the quadratic formula, which cancels badly.
        closest = _f32(-_dot(start, delta) / length_squared)
        depth = _f32(radius_squared - distance_squared(closest))
        if not (closest > after and depth >= 0):
            return None
        at = max(after, _f32(closest - _f32(math.sqrt(_f32(depth / length_squared)))))
        return at if at <= 1 else None


class Target(NamedTuple):
    """A checkpoint that counts for a vehicle now."""

    checkpoint: Checkpoint
    node: int
    """Which use of the checkpoint in the course this is."""


class _Course(NamedTuple):
    wheels: Sequence[Sequence[Vec3]]
    ends_lap: Sequence[bool]
    targets: Sequence[Sequence[Target]]


_JUMPED, _FINISHED, _ON_LAST_LAP, _LAPPED = 1, 2, 4, 8


class Sweep:
    """One vehicle's movement in this tick."""

    __slots__ = ("_chunk", "_flags", "_group", "_node", "_row", "_vehicle")
    _vehicle: int
    _group: int
    _node: int
    _flags: int

    def __init__(self, chunk: Sweeps, row: int) -> None:
        self._chunk, self._row = chunk, row
        self._vehicle, self._group, self._node, self._flags = chunk._rows[row][:4]

    def vehicle(self) -> int:
        """Which vehicle this is."""
        return self._vehicle

    def poses(self) -> tuple[Pose, Pose]:
        """At the start and at the end of the tick."""
        row, fields = self._row, self._chunk._rows[self._row]
        before, after = ((x[row], y[row], z[row]) for x, y, z in self._chunk._centres)
        return Pose(before, fields[4:8]), Pose(after, fields[8:12])

    def wheels(self) -> Sequence[Vec3]:
        """The offsets from its centre: forward, left, up."""
        return self._chunk._course.wheels[self._group]

    def corners(self) -> list[tuple[Vec3, Vec3]]:
        """Where each wheel is at the start and at the end of the tick."""
        before, after = self.poses()
        return list(zip(before._place(self.wheels()), after._place(self.wheels()), strict=True))

    def targets(self) -> Sequence[Target]:
        """The checkpoints that count now, in tie-breaking order. Ask again after a credit."""
        has_none = self._flags & (_JUMPED | _FINISHED)
        return () if has_none else self._chunk._course.targets[self._node]

    def credit(self, target: Target, at: float) -> bool:
        """Credits `target` at the instant `at`.

        Returns False, crediting nothing, if that would end a second lap in this tick or the vehicle
        has finished. Detection for the vehicle should then stop.
        """
        ends_lap = self._chunk._course.ends_lap[target.node]
        if self._flags & (_FINISHED | (_LAPPED if ends_lap else 0)):
            return False
        if ends_lap:
            self._flags |= _FINISHED if self._flags & _ON_LAST_LAP else _LAPPED
        self._node = target.node
        self._chunk._credits.append((self._row, target.node, _f32(at)))
        return True


class Sweeps(Counters):
    """The movements of all active vehicles in this tick, a row each."""

    def __init__(self, request: _Request, course: _Course) -> None:
        super().__init__()
        self._threads = request.word()
        self._centres = [[request.numbers("f") for _ in range(3)] for _ in range(2)]
        self._rows = request.records("4I8f")
        self._course = course
        self._opened: dict[int, Sweep] = {}
        self._credits: list[tuple[int, int, float]] = []

    def __len__(self) -> int:
        return len(self._rows)

    def threads(self) -> int:
        """How many threads to use."""
        return self._threads

    def centres(self) -> Sequence[Sequence[Sequence[float]]]:
        """Every row's centre as x, y and z columns, at the start and at the end of the tick."""
        return self._centres

    def row(self, row: int) -> Sweep:
        """One row's poses and targets, and the means to credit it."""
        if row < 0:
            raise IndexError("there is no such row")
        if row not in self._opened:
            self._opened[row] = Sweep(self, row)
        return self._opened[row]


class Detector(ABC):
    """Finds which checkpoints vehicles hit. One instance may serve many different worlds."""

    @abstractmethod
    def detect(self, chunk: Sweeps) -> None:
        """Credits the hits of this tick."""

    def supports(self) -> Features:
        """The shapes that it knows, beyond spheres and discs. `Checkpoint.hit` knows them all."""
        return Features.NONE

    def counters(self) -> Sequence[str]:
        """The names under which it counts its own work: letters, digits and `_`."""
        return ()


# Pathfinders


@dataclass(frozen=True)
class Walls:
    """The grid on which paths are found. All outside it is blocked."""

    width: int
    height: int
    has_diagonals: bool
    """Whether a step goes to one of 8 neighbours, rather than 4."""
    _regions: Sequence[int]

    def is_open(self, cell: Cell) -> bool:
        """Whether an agent may stand in a cell."""
        x, y = cell
        is_inside = 0 <= x < self.width and 0 <= y < self.height
        return is_inside and self._regions[y * self.width + x] != _NONE

    def region(self, cell: Cell) -> int | None:
        """A number that two open cells share if there is a way between them."""
        return self._regions[cell[1] * self.width + cell[0]] if self.is_open(cell) else None

    def steps(self, cell: Cell) -> Iterator[tuple[Cell, float]]:
        """Each cell that is one step from `cell`, with the cost of that step."""
        x, y = cell
        sides = [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]
        is_open = [self.is_open(side) for side in sides]
        yield from ((sides[side], 1.0) for side in range(4) if is_open[side])
        if self.has_diagonals:
            corners = [(x + 1, y + 1), (x - 1, y + 1), (x - 1, y - 1), (x + 1, y - 1)]
            for side, corner in enumerate(corners):
                if is_open[side] and is_open[side - 3] and self.is_open(corner):
                    yield corner, math.sqrt(2)

    def distance_without_walls(self, start: Cell, goal: Cell) -> float:
        """The length of the shortest path if no wall were in the way: the usual estimate for A*."""
        x, y = abs(start[0] - goal[0]), abs(start[1] - goal[1])
        return max(x, y) + (math.sqrt(2) - 1) * min(x, y) if self.has_diagonals else x + y


class Pathfinder(ABC):
    """Finds paths on a grid. An answer must depend only on the walls and the question."""

    def load(self, walls: Walls) -> None:
        """Forgets everything and starts on `walls`."""

    @abstractmethod
    def find(self, walls: Walls, start: Cell, goal: Cell) -> Sequence[Cell] | None:
        """The cells from `start` to `goal`, both included, or `None` if there is no way.

        The two are open, and differ. Cells in the middle of a straight or diagonal run may be
        left out.
        """

    def find_many(
        self, walls: Walls, starts: Sequence[Cell], goal: Cell
    ) -> Sequence[Sequence[Cell]]:
        """Override this to serve a crowd with one search: give a path for each of `starts`.

        A path may stop at any cell that an earlier one lists, and then goes on as that one did.
        If it gives none, `find` is called for each.
        """
        return ()

    def factor(self) -> float:
        """It promises that no path is more than this many times as long as the shortest."""
        return 1.0


# The protocol

_Offer = tuple[str, Callable[[], ClaimStrategy | Detector | Pathfinder]]


class _Request:
    def __init__(self, body: bytes) -> None:
        self._rest = memoryview(body)

    def _take(self, size: int) -> memoryview:
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken

    def word(self) -> int:
        return int.from_bytes(self._take(4), "little")

    def numbers(self, code: str) -> Sequence[Any]:
        return array(code, self._take(4 * self.word()).tobytes())

    def records(self, fields: str) -> list[Any]:
        record = struct.Struct("<" + fields)
        return list(record.iter_unpack(self._take(record.size * self.word())))


def _pack_list(items: Sequence[bytes]) -> bytes:
    return struct.pack("<I", len(items)) + b"".join(items)


def _pack_text(text: str) -> bytes:
    return struct.pack("<I", len(text.encode())) + text.encode()


def _pack_counts(counters: Counters) -> bytes:
    counts = counters._counts.items()
    return _pack_list([_pack_text(name) + struct.pack("<Q", total) for name, total in counts])


def _pack_grant(grant: Grant) -> bytes:
    # Saturating, so that a wild index stays out of bounds and is caught.
    indexes = (_NONE if it is None or not 0 <= it < _NONE else it for it in grant)
    return struct.pack("<4I", *indexes)


def _pack_offer(offer: _Offer) -> bytes:
    name, plug_in = offer[0], offer[1]()
    promise, features, limits = Promise.EXACT, Features.NONE, Limits()
    if isinstance(plug_in, ClaimStrategy):
        kind, counters = 0, plug_in.counters()
        promise, features, limits = plug_in.promise(), plug_in.supports(), plug_in.limits()
    elif isinstance(plug_in, Detector):
        kind, counters, features = 1, plug_in.counters(), plug_in.supports()
    else:
        kind, counters, limits = 2, (), Limits(factor=plug_in.factor())
    ticks = _NONE if limits.ticks is None else limits.ticks
    terms = struct.pack("<2IdI", promise.value, features.value, limits.factor or 0, ticks)
    names = _pack_list([_pack_text(counter) for counter in counters])
    return struct.pack("<I", kind) + _pack_text(name) + terms + names


class _Server:
    """Has a method for each request. Only the plug-in's own calls are timed."""

    strategy: ClaimStrategy
    detector: Detector
    pathfinder: Pathfinder
    rules: Sequence[AgentRules]
    routes: Routes
    threads: int
    course: _Course
    walls: Walls

    def __init__(self, offers: Sequence[_Offer]) -> None:
        self.offers = offers
        self.nanoseconds = 0

    def run(self) -> None:
        # Take over standard input and output, and send the program's own prints to standard error.
        sys.stdout.flush()
        with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(2, 1)
            sys.stdout = sys.stderr
            replies.write(b"waybench plug-in 1\n")
            tag, reply = b"OFFR", _pack_list([_pack_offer(offer) for offer in self.offers])
            while True:
                replies.write(struct.pack("<4sIQ", tag, len(reply) + 8, self.nanoseconds) + reply)
                replies.flush()
                if not (header := requests.read(8)):
                    return
                tag, size = struct.unpack("<4sI", header)
                self.nanoseconds = 0
                reply = getattr(self, tag.decode().lower())(_Request(requests.read(size))) or b""

    @contextmanager
    def timed(self) -> Iterator[None]:
        start = time.perf_counter_ns()
        yield
        self.nanoseconds = time.perf_counter_ns() - start

    def make(self, request: _Request) -> None:
        plug_in, features = self.offers[request.word()][1](), Features(request.word())
        self.rules = [AgentRules(*rules) for rules in request.records("Qfi?3x")]
        if isinstance(plug_in, ClaimStrategy):
            self.strategy = plug_in
            plug_in.configure(features, self.rules)
        elif isinstance(plug_in, Detector):
            self.detector = plug_in
        else:
            self.pathfinder = plug_in

    def load(self, request: _Request) -> None:
        self.threads = request.word()
        rules, starts, nodes = request.records("2IQ"), request.numbers("I"), request.records("3f")
        spans = zip(pairwise(starts), rules, strict=True)
        self.routes = [Route(nodes[start:end], *own) for (start, end), own in spans]
        free = [bool(has_room) for has_room in request.numbers("I")]
        with self.timed():
            self.strategy.load(self.routes, free, self.threads)

    def tick(self, request: _Request) -> bytes:
        now, grants = request.word(), Grants()
        holders = [Holder(*holder) for holder in request.records("3Ii")]
        releases = [
            Release(agent, route, ReleaseReason(reason), tick)
            for agent, route, reason, tick in request.records("4I")
        ]
        queue = [
            Waiter(agent, since, (x, y, z), self.rules[rules], region)
            for agent, since, x, y, z, rules, region in request.records("2I3f2I")
        ]
        round = Round(self.routes, queue, request.numbers("I"), now, self.threads)
        with self.timed():
            for holder in holders:
                self.strategy.on_held(self.routes, holder)
            for release in releases:
                self.strategy.on_release(self.routes, release)
            if queue:
                self.strategy.claim(round, grants)
        granted = _pack_list([_pack_grant(grant) for grant in grants._list])
        return granted + struct.pack("<Q", grants._conflicts) + _pack_counts(grants)

    def race(self, request: _Request) -> None:
        wheels = [[it[0:3], it[3:6], it[6:9], it[9:12]] for it in request.records("12f")]
        nodes, every = request.records("2I16f"), []
        for node, it in enumerate(nodes):
            normal, half_size = it[6:9] if it[1] & 1 else None, it[9:12] if it[1] & 4 else None
            checkpoint = Checkpoint(it[0], it[3:6], it[2], normal, half_size, it[12:15], it[15:18])
            every.append(Target(checkpoint, node))
        targets = [[every[node] for node in request.numbers("I")] for _ in nodes]
        self.course = _Course(wheels, [bool(it[1] & 2) for it in nodes], targets)

    def move(self, request: _Request) -> bytes:
        chunk = Sweeps(request, self.course)
        with self.timed():
            self.detector.detect(chunk)
        credits = _pack_list([struct.pack("<2If", *credit) for credit in chunk._credits])
        opened = struct.pack("<I", len(chunk._opened))
        # Each row refers to the chunk. Left to the cycle collector, a later call would free them.
        chunk._opened.clear()
        return credits + opened + _pack_counts(chunk)

    def grid(self, request: _Request) -> None:
        width, has_diagonals, regions = request.word(), bool(request.word()), request.numbers("I")
        self.walls = Walls(width, len(regions) // width, has_diagonals, regions)
        with self.timed():
            self.pathfinder.load(self.walls)

    def find(self, request: _Request) -> bytes:
        goal, starts = (request.word(), request.word()), request.records("2i")
        with self.timed():
            paths = (
                [self.pathfinder.find(self.walls, starts[0], goal) or ()]
                if len(starts) == 1
                else self.pathfinder.find_many(self.walls, starts, goal)
            )
        lengths = _pack_list([struct.pack("<I", len(path)) for path in paths])
        return lengths + _pack_list([struct.pack("<2i", *cell) for path in paths for cell in path])


class Program:
    """What this program offers. The first of each kind is the default."""

    def __init__(self) -> None:
        self._offers: list[_Offer] = []

    def claims(self, name: str, make: Callable[[], ClaimStrategy]) -> Program:
        """Adds a claim strategy. `make` is usually its class."""
        self._offers.append((name, make))
        return self

    def detector(self, name: str, make: Callable[[], Detector]) -> Program:
        """Adds a detector."""
        self._offers.append((name, make))
        return self

    def pathfinder(self, name: str, make: Callable[[], Pathfinder]) -> Program:
        """Adds a pathfinder."""
        self._offers.append((name, make))
        return self

    def serve(self) -> None:
        """Answers waybench until it has no more to ask."""
        if "WAYBENCH_PLUGIN" not in os.environ:
            sys.exit(f'This is a plug-in. Run: waybench stress --plugin "python3 {sys.argv[0]}"')
        faulthandler.enable()
        _Server(self._offers).run()
