// Claim strategies, detectors and pathfinders for `waybench --plugin`, in C++17.
//
// Copy this file, derive from ClaimStrategy, Detector or Pathfinder, and serve them from main:
//
//   int main() { return waybench::Program().claims<Mine>("mine").serve(); }
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef WAYBENCH_HPP
#define WAYBENCH_HPP

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <functional>
#include <iostream>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fcntl.h>
#ifdef _WIN32
#include <io.h>
#else
#include <poll.h>
#include <sched.h>
#include <unistd.h>
#endif

namespace waybench {

namespace detail {

class Server;

// A product that is never fused with a later sum, which would round differently.
inline float times(float a, float b) {
    float product = a * b;
#if defined(__GNUC__) && defined(__FMA__)
    __asm__("" : "+x"(product));
#elif defined(__GNUC__) && defined(__aarch64__)
    __asm__("" : "+w"(product));
#endif
    return product;
}

// Stops where a Rust plug-in would panic.
inline void require(bool holds, const char* otherwise) {
    if (!holds) {
        std::fprintf(stderr, "%s\n", otherwise);
        std::abort();
    }
}

} // namespace detail

/// Items that belong to the adapter.
template <class T> class Span {
public:
    Span(const T* first, std::size_t size) : first_(first), size_(size) {}
    const T* begin() const { return first_; }
    const T* end() const { return first_ + size_; }
    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    const T& operator[](std::size_t index) const { return first_[index]; }

private:
    const T* first_;
    std::size_t size_;
};

/// A point in simulation space, with z up.
struct Vec3 {
    float x, y, z;
};

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, float b) {
    return {detail::times(a.x, b), detail::times(a.y, b), detail::times(a.z, b)};
}
inline float dot(Vec3 a, Vec3 b) {
    return (detail::times(a.x, b.x) + detail::times(a.y, b.y)) + detail::times(a.z, b.z);
}

/// A plug-in's own counts in one tick.
class Counters {
public:
    /// Adds to one of the names that the plug-in's `counters` gives. It is not thread-safe.
    void count(std::string_view counter, std::uint64_t amount) {
        for (auto& [name, total] : counts_) {
            if (name == counter) {
                total += amount;
                return;
            }
        }
        counts_.emplace_back(counter, amount);
    }

private:
    friend detail::Server;
    std::vector<std::pair<std::string, std::uint64_t>> counts_;
};

// Claim strategies

/// What a strategy guarantees about its grants.
enum class Promise : std::uint32_t { Exact, Racing, Loose };

/// How far a racing or loose strategy may stray from the exact result.
struct Limits {
    /// A grant is at most this many times as far off as the nearest.
    std::optional<float> factor;
    /// An agent that could be served is passed over in at most this many ticks of one wait.
    std::optional<std::uint32_t> ticks;
};

/// The claim rules that a scenario uses or a strategy knows. Join them with `|`.
using Features = std::uint32_t;
namespace features {
constexpr Features none = 0, capacity = 1, tags = 2, search_radius = 4, priority = 8;
constexpr Features preemption = 16, claim_rules = 31, walls = 32;
constexpr Features rectangles = 64, boxes = 128, shapes = 192;
} // namespace features

/// What an agent may claim, and before whom.
struct AgentRules {
    /// A bit for each tag that a route must have.
    std::uint64_t needs;
    /// It may be infinite.
    float search_radius;
    std::int32_t priority;
    bool preempts;

    bool reaches(float distance_squared) const {
        return distance_squared <= search_radius * search_radius;
    }
};

/// The routes of one map, numbered from 0. Each has at least one node.
class Routes {
public:
    std::size_t size() const { return routes_.size(); }
    Span<Vec3> nodes(std::size_t route) const {
        return {nodes_.data() + starts_[route], starts_[route + 1] - starts_[route]};
    }
    std::uint32_t capacity(std::size_t route) const { return routes_[route].capacity; }
    std::uint64_t tags(std::size_t route) const { return routes_[route].tags; }
    /// Only a waiter in the same region can walk to the route.
    std::uint32_t region(std::size_t route) const { return routes_[route].region; }

private:
    friend detail::Server;
    struct Route {
        std::uint32_t capacity, region;
        std::uint64_t tags;
    };
    std::vector<Route> routes_;
    std::vector<std::uint32_t> starts_;
    std::vector<Vec3> nodes_;
};

/// An agent in the queue.
struct Waiter {
    std::uint32_t agent;
    /// The tick in which it joined the queue.
    std::uint32_t since;
    Vec3 position;
    /// An index into the rules that `configure` was given.
    std::uint32_t rules;
    std::uint32_t region;

    /// The squared distance by which "nearest" is defined, rounding included.
    float distance_squared(Vec3 node) const { return dot(node - position, node - position); }
};

/// An agent that has held a route since the tick of its grant.
struct Holder {
    std::uint32_t agent, route, since;
    std::int32_t priority;
};

enum class ReleaseReason : std::uint32_t { Script, Map, Removed, Hidden, Flag, Hold };

/// A holder's leaving of its route.
struct Release {
    std::uint32_t agent, route;
    ReleaseReason reason;
    std::uint32_t tick;
};

struct NearestNode {
    float distance_squared;
    std::size_t node;
};

/// A strategy's input for one tick.
struct Round {
    const Routes& routes;
    /// All waiting agents, in serving order.
    const std::vector<Waiter>& queue;
    /// The indexes in the queue of those who have joined or been teleported since the last round.
    const std::vector<std::uint32_t>& newcomers;
    const std::vector<AgentRules>& agent_rules;
    std::uint32_t tick;
    /// How many threads to use.
    std::size_t threads;

    const AgentRules& rules(const Waiter& waiter) const { return agent_rules[waiter.rules]; }

    /// A route's nearest node, if the route is open to the waiter.
    std::optional<NearestNode> nearest_node(const Waiter& waiter, std::size_t route) const {
        const AgentRules& own = rules(waiter);
        if ((routes.tags(route) & own.needs) != own.needs ||
            routes.region(route) != waiter.region) {
            return std::nullopt;
        }
        const Span<Vec3> nodes = routes.nodes(route);
        NearestNode best{waiter.distance_squared(nodes[0]), 0};
        for (std::size_t node = 1; node < nodes.size(); ++node) {
            const float distance = waiter.distance_squared(nodes[node]);
            if (distance < best.distance_squared) {
                best = {distance, node};
            }
        }
        return own.reaches(best.distance_squared) ? std::optional(best) : std::nullopt;
    }

    /// What a waiter becomes if it is granted `route` in this round.
    Holder holder(const Waiter& waiter, std::size_t route) const {
        return {waiter.agent, static_cast<std::uint32_t>(route), tick, rules(waiter).priority};
    }
};

/// Gives `route` to the agent at index `waiter` of the queue, who walks first to its `node`.
struct Grant {
    std::size_t waiter, route, node;
    /// The agent from whom the route is taken.
    std::optional<std::uint32_t> victim = std::nullopt;
};

/// A strategy's output for one tick, in any order. It is not thread-safe.
class Grants : public Counters {
public:
    void push(const Grant& grant) {
        // Saturating, so that a wild index stays out of bounds and is caught.
        const auto narrow = [](std::size_t index) {
            return static_cast<std::uint32_t>(std::min<std::size_t>(index, UINT32_MAX));
        };
        list_.push_back({narrow(grant.waiter), narrow(grant.route), narrow(grant.node),
                         grant.victim.value_or(UINT32_MAX)});
    }
    /// Counts attempts that had to wait or be made again because another thread got there first.
    void add_conflicts(std::uint64_t conflicts) { conflicts_ += conflicts; }

private:
    friend detail::Server;
    std::vector<std::array<std::uint32_t, 4>> list_;
    std::uint64_t conflicts_ = 0;
};

/// Grants free routes to waiting agents. Each simulation gets a new instance.
class ClaimStrategy {
public:
    virtual ~ClaimStrategy() = default;
    /// Which rules the audit checks.
    virtual Promise promise() const = 0;
    /// Forgets everything and starts on `routes`, of which those marked in `free` have room.
    virtual void load(const Routes& routes, const std::vector<bool>& free, std::size_t threads) = 0;
    /// A holder has left `route`. It is not called for one that this strategy preempted.
    virtual void release(const Routes& routes, std::size_t route) = 0;
    /// Serves the queue. Called once in each tick in which an agent waits.
    virtual void claim(const Round& round, Grants& grants) = 0;

    /// The names under which it counts its own work: letters, digits and `_`.
    virtual std::vector<std::string> counters() const { return {}; }
    virtual Limits limits() const { return {}; }
    /// The claim rules that it knows. A scenario that uses another is refused.
    virtual Features supports() const { return features::none; }
    /// Called once, before the first `load`, with what the scenario uses.
    virtual void configure(Features /*features*/, const std::vector<AgentRules>& /*rules*/) {}
    /// Called after `load` for each agent that already holds a route, as on resuming.
    virtual void on_held(const Routes& /*routes*/, const Holder& /*holder*/) {}
    /// Override this to learn who left a route and why. It then replaces `release`.
    virtual void on_release(const Routes& routes, const Release& left) {
        release(routes, left.route);
    }
};

// Detectors

struct Quat {
    float x, y, z, w;
};

/// `rotation` turns a vehicle's own axes (forward, left, up) into the world's.
struct Pose {
    Vec3 position;
    Quat rotation;
};

/// A sphere, or a one-way disc that is crossed along its `normal`. With a `half_size` it is a box
/// or a rectangle, and `radius` is that of the sphere round it.
struct Checkpoint {
    std::uint32_t id;
    Vec3 centre;
    float radius;
    std::optional<Vec3> normal;
    /// A box's is along x, y and z, and its z may be infinite. A rectangle's y is along `left`, and
    /// its z along `up`.
    std::optional<Vec3> half_size;
    Vec3 left, up;

    /// The first instant, no earlier than `after`, at which a point that goes straight along `path`
    /// in one tick hits this checkpoint. Instants run from 0 to 1.
    std::optional<float> hit(const std::array<Vec3, 2>& path, float after) const {
        const Vec3 from = path[0] - centre, to = path[1] - centre, delta = to - from;
        const float radius_squared = detail::times(radius, radius);
        const auto distance_squared = [&](float at) {
            return dot(from + delta * at, from + delta * at);
        };
        if (normal) {
            const float behind = dot(from, *normal), beyond = dot(to, *normal);
            if (!(behind < 0 && beyond >= 0)) {
                return std::nullopt;
            }
            const float at = behind / (behind - beyond);
            const Vec3 point = from + delta * at;
            const bool is_within = half_size ? std::abs(dot(point, left)) <= half_size->y &&
                                                   std::abs(dot(point, up)) <= half_size->z
                                             : distance_squared(at) <= radius_squared;
            return at >= after && is_within ? std::optional(at) : std::nullopt;
        }
        if (half_size) {
            float enters = after, leaves = 1;
            for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
                const float start = from.*axis, step = delta.*axis, half = (*half_size).*axis;
                if (step != 0) {
                    const float one = (-half - start) / step, other = (half - start) / step;
                    enters = std::max(enters, std::min(one, other));
                    leaves = std::min(leaves, std::max(one, other));
                } else if (std::abs(start) > half) {
                    return std::nullopt;
                }
            }
            return enters <= leaves ? std::optional(enters) : std::nullopt;
        }
        if (distance_squared(after) <= radius_squared) {
            return after;
        }
        // From the closest approach rather than the quadratic formula, which cancels badly.
        const float closest = -dot(from, delta) / dot(delta, delta);
        const float depth = radius_squared - distance_squared(closest);
        if (!(closest > after && depth >= 0)) {
            return std::nullopt;
        }
        const float at = std::max(after, closest - std::sqrt(depth / dot(delta, delta)));
        return at <= 1 ? std::optional(at) : std::nullopt;
    }
};

/// A checkpoint that counts for a vehicle now.
struct Target {
    Checkpoint checkpoint;
    /// Which use of the checkpoint in the course this is.
    std::uint32_t node;
};

class Sweeps;

/// One vehicle's movement in this tick.
class Sweep {
public:
    std::uint32_t vehicle() const;
    /// At the start and at the end of the tick.
    std::array<Pose, 2> poses() const;
    /// The offsets from its centre: forward, left, up.
    const std::array<Vec3, 4>& wheels() const;
    /// Where each wheel is at the start and at the end of the tick.
    std::array<std::array<Vec3, 2>, 4> corners() const;
    /// The checkpoints that count now, in the order that breaks ties. Ask again after a credit.
    Span<Target> targets() const;
    /// Returns false, crediting nothing, if that would end a second lap in this tick or the vehicle
    /// has finished. Detection for the vehicle should then stop.
    bool credit(const Target& target, float at);

private:
    friend Sweeps;
    Sweep(Sweeps& chunk, std::size_t row) : chunk_(&chunk), row_(row) {}
    Sweeps* chunk_;
    std::size_t row_;
};

/// The movements of all active vehicles in this tick, a row each. Different threads may work on
/// different rows.
class Sweeps : public Counters {
public:
    std::size_t size() const { return rows_.size(); }
    /// How many threads to use.
    std::size_t threads() const { return threads_; }
    /// Every row's centre as x, y and z columns, at the start and at the end of the tick.
    const std::array<std::array<std::vector<float>, 3>, 2>& centres() const { return centres_; }
    Sweep row(std::size_t row) {
        detail::require(row < rows_.size(), "Sweeps::row: there is no such row");
        rows_[row].flags |= opened;
        return {*this, row};
    }

private:
    friend Sweep;
    friend detail::Server;
    static constexpr std::uint32_t jumped = 1, finished = 2, on_last_lap = 4;
    static constexpr std::uint32_t lapped = 8, opened = 16, credited = 32;
    struct Row {
        std::uint32_t vehicle, group, node, flags;
        std::array<Quat, 2> rotations;
    };
    struct Node {
        bool ends_lap;
        std::vector<Target> targets;
    };
    struct Credit {
        std::uint32_t row, node;
        float at;
    };
    std::size_t threads_ = 1;
    std::array<std::array<std::vector<float>, 3>, 2> centres_;
    std::vector<Row> rows_;
    /// By row, so that threads share none.
    std::vector<std::vector<Credit>> credits_;
    std::vector<Node> course_;
    std::vector<std::array<Vec3, 4>> wheels_;
};

inline std::uint32_t Sweep::vehicle() const { return chunk_->rows_[row_].vehicle; }

inline std::array<Pose, 2> Sweep::poses() const {
    const auto pose = [&](std::size_t end) {
        const auto& [x, y, z] = chunk_->centres_[end];
        return Pose{{x[row_], y[row_], z[row_]}, chunk_->rows_[row_].rotations[end]};
    };
    return {pose(0), pose(1)};
}

inline const std::array<Vec3, 4>& Sweep::wheels() const {
    return chunk_->wheels_[chunk_->rows_[row_].group];
}

inline std::array<std::array<Vec3, 2>, 4> Sweep::corners() const {
    const auto turned = [&](Quat q) {
        const Vec3 twice{q.x + q.x, q.y + q.y, q.z + q.z};
        const Vec3 x = twice * q.x, y = twice * q.y, z = twice * q.z, w = twice * q.w;
        const Vec3 forward{1 - (y.y + z.z), x.y + w.z, x.z - w.y};
        const Vec3 left{x.y - w.z, 1 - (x.x + z.z), y.z + w.x};
        const Vec3 up{x.z + w.y, y.z - w.x, 1 - (x.x + y.y)};
        const auto turn = [&](Vec3 at) { return (forward * at.x + left * at.y) + up * at.z; };
        const auto& [a, b, c, d] = wheels();
        return std::array{turn(a), turn(b), turn(c), turn(d)};
    };
    const std::array<Pose, 2> ends = poses();
    const Quat p = ends[0].rotation, q = ends[1].rotation;
    const std::array<Vec3, 4> to = turned(q);
    const bool is_straight = p.z == q.z && p.w == q.w && p.x == q.x && p.y == q.y;
    const std::array<Vec3, 4> from = is_straight ? to : turned(p);
    const auto path = [&](std::size_t wheel) {
        return std::array{ends[0].position + from[wheel], ends[1].position + to[wheel]};
    };
    return {path(0), path(1), path(2), path(3)};
}

inline Span<Target> Sweep::targets() const {
    const Sweeps::Row& row = chunk_->rows_[row_];
    const std::vector<Target>& targets = chunk_->course_[row.node].targets;
    const bool has_none = (row.flags & (Sweeps::jumped | Sweeps::finished)) != 0;
    return {targets.data(), has_none ? 0 : targets.size()};
}

inline bool Sweep::credit(const Target& target, float at) {
    detail::require(target.node - 1 < chunk_->course_.size() - 1, "Sweep::credit: no such target");
    Sweeps::Row& row = chunk_->rows_[row_];
    const bool ends_lap = chunk_->course_[target.node].ends_lap;
    if ((row.flags & (Sweeps::finished | (ends_lap ? Sweeps::lapped : 0))) != 0) {
        return false;
    }
    if (ends_lap) {
        row.flags |= (row.flags & Sweeps::on_last_lap) != 0 ? Sweeps::finished : Sweeps::lapped;
    }
    row.flags |= Sweeps::credited;
    row.node = target.node;
    chunk_->credits_[row_].push_back({static_cast<std::uint32_t>(row_), target.node, at});
    return true;
}

/// Finds which checkpoints vehicles hit. One instance may serve many different worlds.
class Detector {
public:
    virtual ~Detector() = default;
    /// Credits the hits of this tick.
    virtual void detect(Sweeps& chunk) = 0;
    /// The shapes that it knows, beyond spheres and discs. `Checkpoint::hit` knows them all.
    virtual Features supports() const { return features::none; }
    /// The names under which it counts its own work: letters, digits and `_`.
    virtual std::vector<std::string> counters() const { return {}; }
};

// Pathfinders

/// A cell of the grid, counted from the top left.
struct Cell {
    std::int32_t x, y;
};

inline bool operator==(Cell a, Cell b) { return a.x == b.x && a.y == b.y; }
inline bool operator!=(Cell a, Cell b) { return !(a == b); }

/// The grid on which paths are found. All outside it is blocked.
class Walls {
public:
    std::size_t width() const { return width_; }
    std::size_t height() const { return height_; }
    /// Whether a step goes to one of 8 neighbours, rather than 4.
    bool has_diagonals() const { return has_diagonals_; }
    /// The place of a cell of the grid in an array of all cells, row after row.
    std::size_t index(Cell cell) const {
        return static_cast<std::size_t>(cell.y) * width_ + static_cast<std::size_t>(cell.x);
    }
    Cell cell(std::size_t index) const {
        return {static_cast<std::int32_t>(index % width_),
                static_cast<std::int32_t>(index / width_)};
    }
    bool is_open(Cell cell) const {
        return static_cast<std::size_t>(cell.x) < width_ &&
               static_cast<std::size_t>(cell.y) < height_ && open_[index(cell)] != 0;
    }
    /// A number that two open cells share if there is a way between them.
    std::optional<std::uint32_t> region(Cell cell) const {
        return is_open(cell) ? std::optional(regions_[index(cell)]) : std::nullopt;
    }

    /// Calls `visit(cell, cost)` for each cell that is one step from `from`.
    template <class Visit> void steps(Cell from, const Visit& visit) const {
        static constexpr std::array<Cell, 8> all{
            {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};
        for (std::size_t step = 0; step < (has_diagonals_ ? 8U : 4U); ++step) {
            const Cell to{from.x + all[step].x, from.y + all[step].y};
            const bool is_clear = step < 4 || (is_open({to.x, from.y}) && is_open({from.x, to.y}));
            if (is_clear && is_open(to)) {
                visit(to, step < 4 ? 1.0 : diagonal);
            }
        }
    }

    /// The length of the shortest path if no wall were in the way: the usual estimate for A*.
    double distance_without_walls(Cell from, Cell to) const {
        const double x = std::abs(from.x - to.x), y = std::abs(from.y - to.y);
        return has_diagonals_ ? std::max(x, y) + (diagonal - 1) * std::min(x, y) : x + y;
    }

private:
    friend detail::Server;
    static constexpr double diagonal = 1.4142135623730951;
    std::size_t width_ = 0, height_ = 0;
    bool has_diagonals_ = false;
    std::vector<std::uint8_t> open_;
    std::vector<std::uint32_t> regions_;
};

/// The paths of one call of `find_many`.
class Paths {
public:
    /// Adds the next start's path. It may stop at any cell that an earlier path of this call lists,
    /// and then goes on as that one did.
    void push(const std::vector<Cell>& path) {
        cells_.insert(cells_.end(), path.begin(), path.end());
        lengths_.push_back(static_cast<std::uint32_t>(path.size()));
    }

private:
    friend detail::Server;
    std::vector<Cell> cells_;
    std::vector<std::uint32_t> lengths_;
};

/// Finds paths on a grid. An answer must depend only on the walls and the question.
class Pathfinder {
public:
    virtual ~Pathfinder() = default;
    /// Forgets everything and starts on `walls`.
    virtual void load(const Walls& /*walls*/) {}
    /// Fills the empty `path` with the cells from `start` to `goal`, both included, or leaves it
    /// empty if there is no way. Cells in the middle of a straight or diagonal run may be left out.
    virtual void find(const Walls& walls, Cell start, Cell goal, std::vector<Cell>& path) = 0;
    /// Override this to serve a crowd with one search: push a path for each of `starts` in turn.
    /// If it pushes none, `find` is called for each.
    virtual void find_many(const Walls& /*walls*/, const std::vector<Cell>& /*starts*/,
                           Cell /*goal*/, Paths& /*paths*/) {}
    /// It promises that no path is more than this many times as long as the shortest.
    virtual double factor() const { return 1; }
};

// The protocol

namespace detail {

/// One of the three factories is set.
struct Offer {
    std::string name;
    std::function<std::unique_ptr<ClaimStrategy>()> claims;
    std::function<std::unique_ptr<Detector>()> detector;
    std::function<std::unique_ptr<Pathfinder>()> pathfinder;
};

/// Takes over standard input and output, and sends the program's own prints to standard error.
class Pipe {
public:
    Pipe() {
        std::fflush(stdout);
#ifdef _WIN32
        const int in = _dup(0), out = _dup(1);
        _setmode(in, _O_BINARY);
        _setmode(out, _O_BINARY);
        in_ = _fdopen(in, "rb");
        out_ = _fdopen(out, "wb");
        const std::FILE* empty = std::freopen("NUL", "r", stdin);
        _dup2(2, 1);
        // Or a crash would wait in a dialog box.
        _set_error_mode(_OUT_TO_STDERR);
#else
        in_ = fdopen(fcntl(0, F_DUPFD_CLOEXEC, 3), "rb");
        out_ = fdopen(fcntl(1, F_DUPFD_CLOEXEC, 3), "wb");
        const std::FILE* empty = std::freopen("/dev/null", "r", stdin);
        dup2(2, 1);
#endif
        require(in_ && out_ && empty, "cannot take over standard input and output");
        // Unbuffered, so that what was printed just before a crash is seen.
        std::setvbuf(stdout, nullptr, _IONBF, 0);
        std::cout << std::unitbuf << std::flush;
        std::setvbuf(out_, nullptr, _IONBF, 0);
        std::fputs("waybench plug-in 1\n", out_);
    }

    /// Waits for a request, and returns its tag. Empty when waybench has no more.
    std::string receive() {
        poll_briefly();
        std::array<char, 8> header{};
        if (std::fread(header.data(), 1, header.size(), in_) != header.size()) {
            return {};
        }
        return {header.data(), 4};
    }

    template <class T> T get() {
        T value{};
        read(&value, sizeof value);
        return value;
    }
    template <class T> void get(std::vector<T>& list) {
        list.resize(get<std::uint32_t>());
        read(list.data(), list.size() * sizeof(T));
    }

    template <class T> void put(const T& value) { write(&value, sizeof value); }
    template <class T> void put(const std::vector<T>& list) {
        put_count(list.size());
        write(list.data(), list.size() * sizeof(T));
    }
    void put(const std::string& text) {
        put_count(text.size());
        write(text.data(), text.size());
    }
    void put_count(std::size_t count) { put(static_cast<std::uint32_t>(count)); }

    /// Sends all that was `put`.
    void send(const std::string& tag, std::uint64_t nanoseconds) {
        const auto size = static_cast<std::uint32_t>(reply_.size() - 8);
        std::memcpy(&reply_[0], tag.data(), 4);
        std::memcpy(&reply_[4], &size, 4);
        std::memcpy(&reply_[8], &nanoseconds, 8);
        std::fwrite(reply_.data(), 1, reply_.size(), out_);
        reply_.resize(16);
    }

private:
    /// The next request often comes sooner than a core that has gone to sleep would wake.
    void poll_briefly() const {
#ifndef _WIN32
        const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
        pollfd input{fileno(in_), POLLIN, 0};
        while (poll(&input, 1, 0) == 0 && std::chrono::steady_clock::now() < until) {
            sched_yield();
        }
#endif
    }

    void read(void* to, std::size_t bytes) {
        require(bytes == 0 || std::fread(to, 1, bytes, in_) == bytes, "waybench has gone");
    }
    void write(const void* from, std::size_t bytes) {
        const auto* first = static_cast<const char*>(from);
        reply_.insert(reply_.end(), first, first + bytes);
    }

    std::FILE* in_;
    std::FILE* out_;
    std::vector<char> reply_ = std::vector<char>(16);
};

/// Answers each request. Only the plug-in's own calls are timed.
class Server {
public:
    explicit Server(const std::vector<Offer>& offers) : offers_(offers) {}

    void run() {
        offer();
        pipe_.send("OFFR", 0);
        for (std::string tag; !(tag = pipe_.receive()).empty();) {
            nanoseconds_ = 0;
            (this->*handler(tag))();
            pipe_.send(tag, nanoseconds_);
        }
    }

private:
    using Handler = void (Server::*)();

    static Handler handler(std::string_view tag) {
        static constexpr std::array<std::pair<std::string_view, Handler>, 7> handlers{
            {{"MAKE", &Server::make},
             {"LOAD", &Server::load},
             {"TICK", &Server::tick},
             {"RACE", &Server::race},
             {"MOVE", &Server::move},
             {"GRID", &Server::grid},
             {"FIND", &Server::find}}};
        const auto is_it = [&](const auto& known) { return known.first == tag; };
        const auto found = std::find_if(handlers.begin(), handlers.end(), is_it);
        require(found != handlers.end(), "waybench sent an unknown request");
        return found->second;
    }

    template <class Call> void timed(const Call& call) {
        const auto start = std::chrono::steady_clock::now();
        call();
        const std::chrono::nanoseconds spent = std::chrono::steady_clock::now() - start;
        nanoseconds_ += static_cast<std::uint64_t>(spent.count());
    }

    void offer() {
        pipe_.put_count(offers_.size());
        for (const Offer& offer : offers_) {
            std::uint32_t kind = 0, ticks = UINT32_MAX;
            Promise promise = Promise::Exact;
            Features supported = features::none;
            double factor = 0;
            std::vector<std::string> counters;
            if (offer.claims) {
                const auto strategy = offer.claims();
                promise = strategy->promise();
                supported = strategy->supports();
                factor = strategy->limits().factor.value_or(0.0F);
                ticks = strategy->limits().ticks.value_or(UINT32_MAX);
                counters = strategy->counters();
            } else if (offer.detector) {
                kind = 1;
                supported = offer.detector()->supports();
                counters = offer.detector()->counters();
            } else {
                kind = 2;
                factor = offer.pathfinder()->factor();
            }
            pipe_.put(kind);
            pipe_.put(offer.name);
            pipe_.put(promise);
            pipe_.put(supported);
            pipe_.put(factor);
            pipe_.put(ticks);
            pipe_.put_count(counters.size());
            for (const std::string& name : counters) {
                pipe_.put(name);
            }
        }
    }

    void put_counts(Counters& counters) {
        pipe_.put_count(counters.counts_.size());
        for (auto& [name, total] : counters.counts_) {
            pipe_.put(name);
            pipe_.put(std::exchange(total, 0));
        }
    }

    void make() {
        strategy_.reset();
        detector_.reset();
        pathfinder_.reset();
        grants_ = {};
        sweeps_ = {};
        const Offer& offer = offers_[pipe_.get<std::uint32_t>()];
        const auto used = pipe_.get<Features>();
        rules_.resize(pipe_.get<std::uint32_t>());
        for (AgentRules& rules : rules_) {
            rules = {pipe_.get<std::uint64_t>(), pipe_.get<float>(), pipe_.get<std::int32_t>(),
                     pipe_.get<std::uint32_t>() != 0};
        }
        if (offer.claims) {
            strategy_ = offer.claims();
            strategy_->configure(used, rules_);
        } else if (offer.detector) {
            detector_ = offer.detector();
        } else {
            pathfinder_ = offer.pathfinder();
        }
    }

    void load() {
        threads_ = pipe_.get<std::uint32_t>();
        std::vector<std::uint32_t> has_room;
        pipe_.get(routes_.routes_);
        pipe_.get(routes_.starts_);
        pipe_.get(routes_.nodes_);
        pipe_.get(has_room);
        const std::vector<bool> free(has_room.begin(), has_room.end());
        timed([&] { strategy_->load(routes_, free, threads_); });
    }

    void tick() {
        const auto now = pipe_.get<std::uint32_t>();
        pipe_.get(holders_);
        pipe_.get(releases_);
        pipe_.get(queue_);
        pipe_.get(newcomers_);
        // Touched now, so that no page fault is timed.
        if (grants_.list_.capacity() < queue_.size()) {
            grants_.list_.resize(queue_.size());
        }
        grants_.list_.clear();
        timed([&] {
            for (const Holder& holder : holders_) {
                strategy_->on_held(routes_, holder);
            }
            for (const Release& release : releases_) {
                strategy_->on_release(routes_, release);
            }
            if (!queue_.empty()) {
                strategy_->claim({routes_, queue_, newcomers_, rules_, now, threads_}, grants_);
            }
        });
        pipe_.put(grants_.list_);
        pipe_.put(std::exchange(grants_.conflicts_, 0));
        put_counts(grants_);
    }

    void race() {
        struct Node {
            std::uint32_t id, flags;
            float radius;
            Vec3 centre, normal, half_size, left, up;
        };
        std::vector<Node> nodes;
        std::vector<std::uint32_t> targets;
        pipe_.get(sweeps_.wheels_);
        pipe_.get(nodes);
        sweeps_.course_.clear();
        for (const Node& from : nodes) {
            sweeps_.course_.push_back({(from.flags & 2U) != 0, {}});
            pipe_.get(targets);
            for (const std::uint32_t target : targets) {
                const Node& to = nodes[target];
                const auto normal = (to.flags & 1U) != 0 ? std::optional(to.normal) : std::nullopt;
                const auto half = (to.flags & 4U) != 0 ? std::optional(to.half_size) : std::nullopt;
                const Checkpoint checkpoint{to.id, to.centre, to.radius, normal,
                                            half,  to.left,   to.up};
                sweeps_.course_.back().targets.push_back({checkpoint, target});
            }
        }
    }

    void move() {
        sweeps_.threads_ = pipe_.get<std::uint32_t>();
        for (auto& columns : sweeps_.centres_) {
            for (auto& column : columns) {
                pipe_.get(column);
            }
        }
        pipe_.get(sweeps_.rows_);
        while (sweeps_.credits_.size() < sweeps_.size()) {
            sweeps_.credits_.emplace_back().reserve(1);
        }
        timed([&] { detector_->detect(sweeps_); });
        std::uint32_t opened = 0;
        std::vector<Sweeps::Credit> credits;
        for (std::size_t row = 0; row < sweeps_.size(); ++row) {
            const std::uint32_t flags = sweeps_.rows_[row].flags;
            opened += (flags & Sweeps::opened) != 0 ? 1 : 0;
            if ((flags & Sweeps::credited) != 0) {
                auto& own = sweeps_.credits_[row];
                credits.insert(credits.end(), own.begin(), own.end());
                own.clear();
            }
        }
        pipe_.put(credits);
        pipe_.put(opened);
        put_counts(sweeps_);
    }

    void grid() {
        walls_.width_ = pipe_.get<std::uint32_t>();
        walls_.has_diagonals_ = pipe_.get<std::uint32_t>() != 0;
        pipe_.get(walls_.regions_);
        walls_.height_ = walls_.regions_.size() / walls_.width_;
        walls_.open_.clear();
        for (const std::uint32_t region : walls_.regions_) {
            walls_.open_.push_back(region != UINT32_MAX ? 1 : 0);
        }
        timed([&] { pathfinder_->load(walls_); });
    }

    void find() {
        const auto goal = pipe_.get<Cell>();
        pipe_.get(starts_);
        paths_.cells_.clear();
        paths_.lengths_.clear();
        if (starts_.size() == 1) {
            timed([&] { pathfinder_->find(walls_, starts_[0], goal, paths_.cells_); });
            paths_.lengths_.push_back(static_cast<std::uint32_t>(paths_.cells_.size()));
        } else {
            timed([&] { pathfinder_->find_many(walls_, starts_, goal, paths_); });
        }
        pipe_.put(paths_.lengths_);
        pipe_.put(paths_.cells_);
    }

    const std::vector<Offer>& offers_;
    Pipe pipe_;
    std::uint64_t nanoseconds_ = 0;

    std::size_t threads_ = 1;
    std::vector<AgentRules> rules_;
    Routes routes_;
    std::vector<Holder> holders_;
    std::vector<Release> releases_;
    std::vector<Waiter> queue_;
    std::vector<std::uint32_t> newcomers_;
    Grants grants_;
    Sweeps sweeps_;
    Walls walls_;
    std::vector<Cell> starts_;
    Paths paths_;

    // Last, so that a destructor may still use what the plug-in was given.
    std::unique_ptr<ClaimStrategy> strategy_;
    std::unique_ptr<Detector> detector_;
    std::unique_ptr<Pathfinder> pathfinder_;
};

} // namespace detail

/// What this program offers. The first of each kind is the default. Each instance is made from
/// copies of the `arguments`.
class Program {
public:
    template <class T, class... Arguments>
    Program& claims(std::string name, Arguments... arguments) {
        offers_.push_back({std::move(name), factory<T>(arguments...), nullptr, nullptr});
        return *this;
    }
    template <class T, class... Arguments>
    Program& detector(std::string name, Arguments... arguments) {
        offers_.push_back({std::move(name), nullptr, factory<T>(arguments...), nullptr});
        return *this;
    }
    template <class T, class... Arguments>
    Program& pathfinder(std::string name, Arguments... arguments) {
        offers_.push_back({std::move(name), nullptr, nullptr, factory<T>(arguments...)});
        return *this;
    }

    /// Answers waybench until it has no more to ask, and returns the status for `main`.
    int serve() const {
        if (std::getenv("WAYBENCH_PLUGIN") == nullptr) {
            std::fputs("This is a plug-in. Run: waybench stress --plugin THIS_PROGRAM\n", stderr);
            return 2;
        }
#if defined(__cpp_exceptions)
        // Not every runtime prints an uncaught exception.
        try {
            detail::Server(offers_).run();
        } catch (const std::exception& error) {
            std::fprintf(stderr, "uncaught exception: %s\n", error.what());
            return 1;
        }
#else
        detail::Server(offers_).run();
#endif
        return 0;
    }

private:
    template <class T, class... Arguments> static auto factory(Arguments... arguments) {
        return [=] { return std::make_unique<T>(arguments...); };
    }

    std::vector<detail::Offer> offers_;
};

} // namespace waybench

#endif
