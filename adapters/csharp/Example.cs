// A claim strategy, a detector and a pathfinder.
//
//   dotnet build -c Release -o out
//   waybench stress --plugin "dotnet out/Example.dll"

using Waybench;

new Waybench.Program()
    .Claims("every-route", () => new EveryRoute())
    .Detector("every-wheel", () => new EveryWheel())
    .Pathfinder("heap-search", () => new HeapSearch())
    .Serve();

/// <summary>Looks at every route for each waiter, in queue order. It knows every claim rule.</summary>
internal sealed class EveryRoute : ClaimStrategy
{
    private List<Holder>[] holders = [];
    private long seats;

    public override Promise Promise => Promise.Exact;

    public override Features Supports => Features.ClaimRules | Features.Walls;

    public override void Load(Routes routes, bool[] free, int threads)
    {
        holders = [.. free.Select(_ => new List<Holder>())];
        seats = Enumerable.Range(0, routes.Count).Sum(routes.Capacity);
    }

    public override void OnHeld(Routes routes, Holder holder)
    {
        holders[holder.Route].Add(holder);
        seats--;
    }

    // Never called, since OnRelease is overridden.
    public override void Release(Routes routes, int route) { }

    public override void OnRelease(Routes routes, Release release) =>
        seats += holders[release.Route].RemoveAll(holder => holder.Agent == release.Agent);

    public override void Claim(Round round, Grants grants)
    {
        Predicate<int> isFree = route => holders[route].Count < round.Routes.Capacity(route);
        for (var turn = 0; turn < round.Queue.Length; turn++)
        {
            if (seats > 0 && Nearest(round, turn, isFree) is { } grant)
            {
                OnHeld(round.Routes, round.Holder(round.Queue[turn], grant.Route));
                grants.Push(grant);
            }
            else if (round.Rules(round.Queue[turn]).Preempts)
            {
                Preempt(round, turn, grants);
            }
        }
    }

    /// <summary>The nearest wanted route that is open to the waiter. The earlier route wins a tie.</summary>
    private static Grant? Nearest(Round round, int turn, Predicate<int> isWanted)
    {
        var (best, least) = (default(Grant?), float.PositiveInfinity);
        for (var route = 0; route < round.Routes.Count; route++)
        {
            if (isWanted(route) && round.NearestNode(round.Queue[turn], route) is var (distance, node) && distance < least)
            {
                (best, least) = (new Grant(turn, route, node), distance);
            }
        }
        return best;
    }

    private void Preempt(Round round, int turn, Grants grants)
    {
        var priority = round.Rules(round.Queue[turn]).Priority;
        Predicate<Holder> isLower = holder => holder.Priority < priority;
        if (Nearest(round, turn, route => holders[route].Exists(isLower)) is { } grant)
        {
            var seated = holders[grant.Route];
            var victim = seated.MinBy(holder => (holder.Priority, -holder.Since, -holder.Agent));
            seated[seated.IndexOf(victim)] = round.Holder(round.Queue[turn], grant.Route);
            grants.Push(grant with { Victim = victim.Agent });
        }
    }
}

/// <summary>Tests every wheel against every target, with no culling.</summary>
internal sealed class EveryWheel : Detector
{
    public override Features Supports => Features.Shapes;

    public override void Detect(Sweeps chunk)
    {
        for (var row = 0; row < chunk.Length; row++)
        {
            var (sweep, after) = (chunk.Row(row), 0f);
            // A credit brings new targets, which the rest of the tick may hit too.
            while (FirstHit(sweep, after) is var (target, at) && sweep.Credit(target, at))
            {
                after = at;
            }
        }
    }

    private static (Target Target, float At)? FirstHit(Sweep sweep, float after)
    {
        (Target Target, float At)? first = null;
        foreach (var target in sweep.Targets)
        {
            for (var wheel = 0; wheel < 4; wheel++)
            {
                if (target.Checkpoint.Hit(sweep.Corner(wheel), after) is { } at && !(first?.At <= at))
                {
                    first = (target, at);
                }
            }
        }
        return first;
    }
}

/// <summary>A* with a binary heap.</summary>
internal sealed class HeapSearch : Pathfinder
{
    public override void Find(Walls walls, Cell start, Cell goal, List<Cell> path)
    {
        var reached = new Dictionary<Cell, (double Cost, Cell Parent)> { [start] = (0, start) };
        var open = new PriorityQueue<(Cell Cell, double Cost), double>([((start, 0), 0)]);
        while (open.Count > 0 && open.Peek().Cell != goal)
        {
            var (from, cost) = open.Dequeue();
            foreach (var (to, step) in cost > reached[from].Cost ? [] : walls.Steps(from))
            {
                if (!reached.TryGetValue(to, out var known) || cost + step < known.Cost)
                {
                    reached[to] = (cost + step, from);
                    open.Enqueue((to, cost + step), cost + step + walls.DistanceWithoutWalls(to, goal));
                }
            }
        }
        if (open.Count > 0)
        {
            for (path.Add(goal); path[^1] != start;)
            {
                path.Add(reached[path[^1]].Parent);
            }
            path.Reverse();
        }
    }
}
