// A sound strategy, detector and pathfinder, with the fault that the first argument names. It
// strikes seldom, so that there is something to shrink.

#include "waybench.hpp"

#include <iostream>
#include <set>
#include <stdexcept>
#include <thread>

using namespace waybench;

static std::string fault;
static int* volatile pointer = nullptr;
static volatile int largest = INT32_MAX;
static int shared = 0;

static void strike() {
    if (fault == "prints") {
        std::printf("by printf, ");
        std::cout << "by cout, " << std::cin.get() << std::endl;
        (void)!write(1, "by write\n", 9);
        return;
    }
    std::cout << "about to " << fault << "\n";
    if (fault == "segfault") {
        *pointer = 1;
    } else if (fault == "abort") {
        std::abort();
    } else if (fault == "throw") {
        throw std::out_of_range("no such guard");
    } else if (fault == "exit") {
        std::exit(0);
    } else if (fault == "hang") {
        std::this_thread::sleep_for(std::chrono::hours(1));
    } else if (fault == "overrun") {
        std::vector<int> three(3);
        pointer = three.data();
        pointer[3] = 1;
    } else if (fault == "overflow") {
        largest = largest + 1;
    } else if (fault == "leak") {
        pointer = new int[64];
        pointer = nullptr;
    } else if (fault == "race") {
        std::thread one([] { ++shared; }), other([] { ++shared; });
        one.join();
        other.join();
    }
}

struct Claims : ClaimStrategy {
    std::set<std::size_t> free_routes;
    int releases = 0;

    Promise promise() const override { return Promise::Loose; }
    Limits limits() const override { return {1.5F, 2U}; }
    std::vector<std::string> counters() const override { return {"newcomers"}; }

    void load(const Routes& routes, const std::vector<bool>& free, std::size_t) override {
        free_routes.clear();
        for (std::size_t route = 0; route < routes.size(); ++route) {
            if (free[route]) {
                free_routes.insert(route);
            }
        }
    }

    void release(const Routes&, std::size_t route) override {
        free_routes.insert(route);
        static int releases_in_process = 0;
        if (fault == "stale" && ++releases_in_process == 3) {
            throw std::length_error("the cache is full");
        }
        if (++releases == 3) {
            strike();
        }
    }

    void claim(const Round& round, Grants& grants) override {
        grants.count("newcomers", round.newcomers.size());
        grants.add_conflicts(7);
        if (fault == "slow") {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        if (fault == "late" && round.tick % 4 != 3) {
            return;
        }
        for (std::size_t turn = 0; turn < round.queue.size() && !free_routes.empty(); ++turn) {
            const auto node = [&](std::size_t route) {
                return *round.nearest_node(round.queue[turn], route);
            };
            const std::size_t route =
                *std::min_element(free_routes.begin(), free_routes.end(), [&](auto a, auto b) {
                    return fault != "far" && node(a).distance_squared < node(b).distance_squared;
                });
            free_routes.erase(route);
            grants.push({turn, fault == "wild" ? SIZE_MAX : route, node(route).node});
        }
    }
};

struct Hits : Detector {
    std::vector<std::string> counters() const override { return {"rows"}; }

    void detect(Sweeps& chunk) override {
        chunk.count("rows", chunk.size());
        for (std::size_t row = 0; row < chunk.size(); ++row) {
            Sweep sweep = chunk.row(row);
            for (float after = 0;;) {
                const Target* first = nullptr;
                float earliest = 2;
                for (const Target& target : sweep.targets()) {
                    for (const auto& path : sweep.corners()) {
                        const float at = target.checkpoint.hit(path, after).value_or(2);
                        first = at < earliest ? &target : first;
                        earliest = std::min(at, earliest);
                    }
                }
                if (first == nullptr || !sweep.credit(*first, after = earliest)) {
                    break;
                }
                strike();
            }
        }
    }
};

// Follows a breadth-first search, and begins a long path with a step there and back.
struct Crowds : Pathfinder {
    double factor() const override { return fault == "long" ? 1 : 2; }

    void find(const Walls& walls, Cell start, Cell goal, std::vector<Cell>& path) override {
        path = follow(walls, search(walls, goal), start, goal);
    }

    void find_many(const Walls& walls, const std::vector<Cell>& starts, Cell goal,
                   Paths& paths) override {
        const auto next = search(walls, goal);
        for (const Cell start : starts) {
            paths.push(follow(walls, next, start, goal));
        }
    }

    using Next = std::vector<std::optional<Cell>>;

    static Next search(const Walls& walls, Cell goal) {
        Next next(walls.width() * walls.height());
        std::vector<Cell> queue{goal};
        next[walls.index(goal)] = goal;
        for (std::size_t done = 0; done < queue.size(); ++done) {
            const Cell from = queue[done];
            walls.steps(from, [&](Cell to, double) {
                if (!next[walls.index(to)]) {
                    next[walls.index(to)] = from;
                    queue.push_back(to);
                }
            });
        }
        return next;
    }

    static std::vector<Cell> follow(const Walls& walls, const Next& next, Cell start, Cell goal) {
        if (!next[walls.index(start)]) {
            return {};
        }
        std::vector<Cell> path{start};
        while (path.back() != goal) {
            path.push_back(*next[walls.index(path.back())]);
        }
        if (path.size() > 8) {
            path.insert(path.begin(), {path[0], path[1]});
        }
        if (path.size() > 3) {
            strike();
        }
        return path;
    }
};

int main(int, char** arguments) {
    fault = arguments[1];
    std::cout << "starting, " << std::flush << "with no end of line";
    return Program()
        .claims<Claims>("mine")
        .detector<Hits>("hits")
        .pathfinder<Crowds>("crowds")
        .serve();
}
