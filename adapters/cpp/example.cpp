// Two claim strategies, a detector and a pathfinder.
//
//   g++ -std=c++17 -O2 -pthread example.cpp -o example
//   waybench stress --plugin ./example

#include "waybench.hpp"

#include <atomic>
#include <mutex>
#include <queue>
#include <thread>
#include <tuple>

using namespace waybench;

namespace {

// The nearest route that `is_wanted`, of those open to the waiter. The earlier route wins a tie.
template <class Wanted>
std::optional<Grant> nearest(const Round& round, std::size_t turn, const Wanted& is_wanted) {
    std::optional<Grant> best;
    float least = 0;
    for (std::size_t route = 0; route < round.routes.size(); ++route) {
        if (!is_wanted(route)) {
            continue;
        }
        const auto open = round.nearest_node(round.queue[turn], route);
        if (open && (!best || open->distance_squared < least)) {
            best = Grant{turn, route, open->node};
            least = open->distance_squared;
        }
    }
    return best;
}

// Looks at every route for each waiter, in queue order. It knows every claim rule.
class EveryRoute : public ClaimStrategy {
public:
    Promise promise() const override { return Promise::Exact; }
    Features supports() const override { return features::claim_rules | features::walls; }

    void load(const Routes& routes, const std::vector<bool>& /*free*/,
              std::size_t /*threads*/) override {
        holders_.assign(routes.size(), {});
        seats_ = 0;
        for (std::size_t route = 0; route < routes.size(); ++route) {
            seats_ += routes.capacity(route);
        }
    }

    void on_held(const Routes& /*routes*/, const Holder& holder) override {
        holders_[holder.route].push_back(holder);
        --seats_;
    }

    // Never called, since `on_release` is overridden.
    void release(const Routes& /*routes*/, std::size_t /*route*/) override {}

    void on_release(const Routes& /*routes*/, const Release& left) override {
        auto& holders = holders_[left.route];
        holders.erase(std::find_if(holders.begin(), holders.end(),
                                   [&](const Holder& it) { return it.agent == left.agent; }));
        ++seats_;
    }

    void claim(const Round& round, Grants& grants) override {
        const auto is_free = [&](std::size_t route) {
            return holders_[route].size() < round.routes.capacity(route);
        };
        for (std::size_t turn = 0; turn < round.queue.size(); ++turn) {
            const Waiter& waiter = round.queue[turn];
            if (const auto grant = seats_ > 0 ? nearest(round, turn, is_free) : std::nullopt) {
                on_held(round.routes, round.holder(waiter, grant->route));
                grants.push(*grant);
            } else if (round.rules(waiter).preempts) {
                preempt(round, turn, grants);
            }
        }
    }

private:
    void preempt(const Round& round, std::size_t turn, Grants& grants) {
        const Waiter& waiter = round.queue[turn];
        const auto is_lower = [&](const Holder& it) {
            return it.priority < round.rules(waiter).priority;
        };
        auto grant = nearest(round, turn, [&](std::size_t route) {
            return std::any_of(holders_[route].begin(), holders_[route].end(), is_lower);
        });
        if (!grant) {
            return;
        }
        // The lowest priority, then the latest grant, then the highest id.
        const auto loses_first = [](const Holder& a, const Holder& b) {
            return std::tie(a.priority, b.since, b.agent) < std::tie(b.priority, a.since, a.agent);
        };
        auto& holders = holders_[grant->route];
        Holder& victim = *std::min_element(holders.begin(), holders.end(), loses_first);
        grant->victim = victim.agent;
        victim = round.holder(waiter, grant->route);
        grants.push(*grant);
    }

    std::vector<std::vector<Holder>> holders_;
    std::int64_t seats_ = 0;
};

// Threads take waiters from the queue, and race for each route with one atomic exchange.
class Threaded : public ClaimStrategy {
public:
    Promise promise() const override { return Promise::Racing; }

    void load(const Routes& routes, const std::vector<bool>& free,
              std::size_t /*threads*/) override {
        free_ = std::vector<std::atomic<bool>>(routes.size());
        std::copy(free.begin(), free.end(), free_.begin());
    }

    void release(const Routes& /*routes*/, std::size_t route) override { free_[route] = true; }

    void claim(const Round& round, Grants& grants) override {
        // Serving only as many as there are routes leaves nobody passed over.
        const auto routes = static_cast<std::size_t>(std::count(free_.begin(), free_.end(), true));
        const std::size_t served = std::min(routes, round.queue.size());
        const auto is_free = [&](std::size_t route) { return free_[route].load(); };
        std::atomic<std::size_t> next{0};
        std::mutex output;
        const auto serve = [&] {
            for (std::size_t turn = next++; turn < served; turn = next++) {
                std::uint64_t conflicts = 0;
                auto grant = nearest(round, turn, is_free);
                while (grant && !free_[grant->route].exchange(false)) {
                    ++conflicts;
                    grant = nearest(round, turn, is_free);
                }
                const std::scoped_lock lock(output);
                grants.add_conflicts(conflicts);
                if (grant) {
                    grants.push(*grant);
                }
            }
        };
        std::vector<std::thread> others;
        while (others.size() + 1 < std::min(round.threads, served)) {
            others.emplace_back(serve);
        }
        serve();
        for (std::thread& thread : others) {
            thread.join();
        }
    }

private:
    std::vector<std::atomic<bool>> free_;
};

// Tests every wheel against every target, with no culling.
class EveryWheel : public Detector {
public:
    Features supports() const override { return features::shapes; }

    void detect(Sweeps& chunk) override {
        for (std::size_t row = 0; row < chunk.size(); ++row) {
            Sweep sweep = chunk.row(row);
            // A credit brings new targets, which the rest of the tick may hit too.
            Hit hit = first_hit(sweep, 0);
            while (hit.target != nullptr && sweep.credit(*hit.target, hit.at)) {
                hit = first_hit(sweep, hit.at);
            }
        }
    }

private:
    struct Hit {
        const Target* target;
        float at;
    };

    static Hit first_hit(const Sweep& sweep, float after) {
        const auto wheels = sweep.corners();
        Hit first{nullptr, 0};
        for (const Target& target : sweep.targets()) {
            for (const auto& path : wheels) {
                const auto at = target.checkpoint.hit(path, after);
                if (at && (first.target == nullptr || *at < first.at)) {
                    first = {&target, *at};
                }
            }
        }
        return first;
    }
};

// A* with a binary heap.
class HeapSearch : public Pathfinder {
public:
    void find(const Walls& walls, Cell start, Cell goal, std::vector<Cell>& path) override {
        costs_.assign(walls.width() * walls.height(), std::numeric_limits<double>::infinity());
        parents_.resize(costs_.size());
        // The estimate, the cost so far, and the cell's index.
        using Entry = std::tuple<double, double, std::size_t>;
        std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
        costs_[walls.index(start)] = 0;
        open.emplace(0, 0, walls.index(start));
        while (!open.empty() && std::get<2>(open.top()) != walls.index(goal)) {
            const double cost = std::get<1>(open.top());
            const std::size_t from = std::get<2>(open.top());
            open.pop();
            if (cost > costs_[from]) {
                continue;
            }
            walls.steps(walls.cell(from), [&](Cell cell, double step) {
                const std::size_t to = walls.index(cell);
                if (cost + step < costs_[to]) {
                    costs_[to] = cost + step;
                    parents_[to] = from;
                    const double left = walls.distance_without_walls(cell, goal);
                    open.emplace(costs_[to] + left, costs_[to], to);
                }
            });
        }
        if (open.empty()) {
            return;
        }
        for (path.push_back(goal); path.back() != start;) {
            path.push_back(walls.cell(parents_[walls.index(path.back())]));
        }
        std::reverse(path.begin(), path.end());
    }

private:
    std::vector<double> costs_;
    std::vector<std::size_t> parents_;
};

} // namespace

int main() {
    return Program()
        .claims<EveryRoute>("every-route")
        .claims<Threaded>("threaded")
        .detector<EveryWheel>("every-wheel")
        .pathfinder<HeapSearch>("heap-search")
        .serve();
}
