// Claim strategies, detectors and pathfinders for `waybench --plugin`, in C# on .NET 8 or later.
//
// Copy this file, derive from ClaimStrategy, Detector or Pathfinder, and serve them:
//
//   new Waybench.Program().Claims("mine", () => new Mine()).Serve();
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#nullable enable

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Waybench;

/// <summary>A plug-in's own counts in one tick.</summary>
public abstract class Counters
{
    internal Dictionary<string, long> Counts { get; } = [];

    /// <summary>Adds to a name that the plug-in's <c>Counters</c> gives. It is not thread-safe.</summary>
    public void Count(string counter, long amount) =>
        Counts[counter] = Counts.GetValueOrDefault(counter) + amount;
}

// Claim strategies

/// <summary>What a strategy guarantees about its grants.</summary>
public enum Promise { Exact, Racing, Loose }

/// <summary>How far a racing or loose strategy may stray from the exact result.</summary>
/// <param name="Factor">A grant is at most this many times as far off as the nearest.</param>
/// <param name="Ticks">An agent is passed over in at most this many ticks of one wait.</param>
public readonly record struct Limits(float? Factor = null, int? Ticks = null);

/// <summary>The claim rules that a scenario uses or a strategy knows.</summary>
[Flags]
public enum Features
{
    None = 0,
    Capacity = 1,
    Tags = 2,
    SearchRadius = 4,
    Priority = 8,
    Preemption = 16,
    ClaimRules = 31,
    Walls = 32,
    Rectangles = 64,
    Boxes = 128,
    Shapes = 192,
}

/// <summary>What an agent may claim, and before whom. <c>Needs</c> has a bit for each tag.</summary>
public readonly record struct AgentRules(ulong Needs, float SearchRadius, int Priority, bool Preempts)
{
    /// <summary>Whether a node at this squared distance is within the search radius.</summary>
    public bool Reaches(float distanceSquared) => distanceSquared <= SearchRadius * SearchRadius;
}

/// <summary>The routes of one map, numbered from 0. Each has at least one node.</summary>
public sealed class Routes
{
    private readonly record struct Route(uint Capacity, int Region, ulong Tags);

    private readonly Route[] routes;
    private readonly int[] starts;
    private readonly Vector3[] nodes;

    internal Routes(Pipe pipe) =>
        (routes, starts, nodes) = (pipe.List<Route>(), pipe.List<int>(), pipe.List<Vector3>());

    public int Count => routes.Length;

    /// <summary>In walking order, in simulation space, with z up.</summary>
    public ReadOnlySpan<Vector3> Nodes(int route) => nodes.AsSpan(starts[route]..starts[route + 1]);

    public long Capacity(int route) => routes[route].Capacity;

    public ulong Tags(int route) => routes[route].Tags;

    /// <summary>Only a waiter in the same region can walk to the route.</summary>
    public int Region(int route) => routes[route].Region;
}

/// <summary>An agent in the queue. <c>Rules</c> indexes what <c>Configure</c> was given.</summary>
public readonly record struct Waiter(int Agent, int Since, Vector3 Position, int Rules, int Region)
{
    /// <summary>The squared distance by which "nearest" is defined, rounding included.</summary>
    public float DistanceSquared(Vector3 node) => Exact.Square(node - Position);
}

/// <summary>An agent that has held a route since the tick of its grant.</summary>
public readonly record struct Holder(int Agent, int Route, int Since, int Priority);

public enum ReleaseReason { Script, Map, Removed, Hidden, Flag, Hold }

/// <summary>A holder's leaving of its route.</summary>
public readonly record struct Release(int Agent, int Route, ReleaseReason Reason, int Tick);

/// <summary>A strategy's input for one tick.</summary>
public sealed class Round
{
    private readonly AgentRules[] rules;
    private readonly Waiter[] queue;
    private readonly int[] newcomers;

    internal Round(Pipe pipe, Routes routes, AgentRules[] rules, int tick, int threads)
    {
        (Routes, this.rules, Tick, Threads) = (routes, rules, tick, threads);
        (queue, newcomers) = (pipe.List<Waiter>(), pipe.List<int>());
    }

    public Routes Routes { get; }

    /// <summary>All waiting agents, in serving order.</summary>
    public ReadOnlySpan<Waiter> Queue => queue;

    /// <summary>The indexes of those who have joined or been teleported since the last round.</summary>
    public ReadOnlySpan<int> Newcomers => newcomers;

    public int Tick { get; }

    /// <summary>How many threads to use.</summary>
    public int Threads { get; }

    public AgentRules Rules(in Waiter waiter) => rules[waiter.Rules];

    /// <summary>A route's nearest node, if the route is open to the waiter.</summary>
    public (float DistanceSquared, int Node)? NearestNode(in Waiter waiter, int route)
    {
        var own = Rules(waiter);
        if ((Routes.Tags(route) & own.Needs) != own.Needs || Routes.Region(route) != waiter.Region)
        {
            return null;
        }
        var nodes = Routes.Nodes(route);
        var (least, nearest) = (waiter.DistanceSquared(nodes[0]), 0);
        for (var node = 1; node < nodes.Length; node++)
        {
            var distance = waiter.DistanceSquared(nodes[node]);
            if (distance < least)
            {
                (least, nearest) = (distance, node);
            }
        }
        return own.Reaches(least) ? (least, nearest) : null;
    }

    /// <summary>What a waiter becomes if it is granted a route in this round.</summary>
    public Holder Holder(in Waiter waiter, int route) =>
        new(waiter.Agent, route, Tick, Rules(waiter).Priority);
}

/// <summary>Gives a route to the agent at index <c>Waiter</c> of the queue.</summary>
/// <remarks>It walks first to <c>Node</c>. <c>Victim</c> is the agent that loses the route, or -1.</remarks>
public readonly record struct Grant(int Waiter, int Route, int Node, int Victim = -1);

/// <summary>A strategy's output for one tick, in any order. It is not thread-safe.</summary>
public sealed class Grants : Counters
{
    internal Grants(int capacity) => List = new(capacity);

    internal List<Grant> List { get; }

    internal long Conflicts { get; private set; }

    public void Push(Grant grant) => List.Add(grant);

    /// <summary>Counts attempts that had to wait or be made again because of another thread.</summary>
    public void AddConflicts(long conflicts) => Conflicts += conflicts;
}

/// <summary>Grants free routes to waiting agents. Each simulation gets a new instance.</summary>
public abstract class ClaimStrategy
{
    /// <summary>Which rules the audit checks.</summary>
    public abstract Promise Promise { get; }

    /// <summary>The names under which it counts its own work: letters, digits and <c>_</c>.</summary>
    public virtual IReadOnlyList<string> Counters => [];

    public virtual Limits Limits => default;

    /// <summary>The claim rules that it knows. A scenario that uses another is refused.</summary>
    public virtual Features Supports => Features.None;

    /// <summary>Forgets everything and starts on these routes. Those marked free have room.</summary>
    public abstract void Load(Routes routes, bool[] free, int threads);

    /// <summary>A holder has left a route. It is not called for one that this strategy preempted.</summary>
    public abstract void Release(Routes routes, int route);

    /// <summary>Serves the queue. Called once in each tick in which an agent waits.</summary>
    public abstract void Claim(Round round, Grants grants);

    /// <summary>Called once, before the first <c>Load</c>, with what the scenario uses.</summary>
    public virtual void Configure(Features features, IReadOnlyList<AgentRules> rules) { }

    /// <summary>Called after <c>Load</c> for each agent that already holds a route.</summary>
    public virtual void OnHeld(Routes routes, Holder holder) { }

    /// <summary>Override this to learn who left a route and why. It then replaces <c>Release</c>.</summary>
    public virtual void OnRelease(Routes routes, Release release) => Release(routes, release.Route);
}

// Detectors

/// <summary>The rotation turns a vehicle's own axes (forward, left, up) into the world's.</summary>
public readonly record struct Pose(Vector3 Position, Quaternion Rotation)
{
    internal Vector3 Place(Vector3 offset)
    {
        var twice = new Vector3(Rotation.X, Rotation.Y, Rotation.Z) * 2;
        var (x, y, z, w) = (twice * Rotation.X, twice * Rotation.Y, twice * Rotation.Z, twice * Rotation.W);
        var forward = new Vector3(1 - (y.Y + z.Z), x.Y + w.Z, x.Z - w.Y);
        var left = new Vector3(x.Y - w.Z, 1 - (x.X + z.Z), y.Z + w.X);
        var up = new Vector3(x.Z + w.Y, y.Z - w.X, 1 - (x.X + y.Y));
        return Position + (forward * offset.X + left * offset.Y + up * offset.Z);
    }
}

/// <summary>A sphere, or a one-way disc that is crossed along its normal.</summary>
/// <remarks>
/// With a <c>HalfSize</c> it is a box or a rectangle, and <c>Radius</c> is that of the sphere round it. A box's is
/// along x, y and z, and its z may be infinite. A rectangle's y is along <c>Left</c>, and its z along <c>Up</c>.
/// </remarks>
public readonly record struct Checkpoint(
    int Id, Vector3 Centre, float Radius, Vector3? Normal, Vector3? HalfSize, Vector3 Left, Vector3 Up)
{
    /// <summary>The first instant, from <c>after</c> on, at which a point going straight hits it.</summary>
    /// <remarks>Instants run from 0, the tick's start, to 1, its end.</remarks>
    public float? Hit((Vector3 From, Vector3 To) path, float after)
    {
        var (from, to, radiusSquared) = (path.From - Centre, path.To - Centre, Radius * Radius);
        var delta = to - from;
        if (Normal is { } normal)
        {
            var (behind, beyond) = (Exact.Dot(from, normal), Exact.Dot(to, normal));
            var crossing = behind / (behind - beyond);
            var crosses = behind < 0 && beyond >= 0 && crossing >= after;
            var point = from + delta * crossing;
            var isWithin = HalfSize is { } size
                ? MathF.Abs(Exact.Dot(point, Left)) <= size.Y && MathF.Abs(Exact.Dot(point, Up)) <= size.Z
                : Exact.Square(point) <= radiusSquared;
            return crosses && isWithin ? crossing : null;
        }
        if (HalfSize is { } half)
        {
            var (enters, leaves) = (after, 1f);
            for (var axis = 0; axis < 3; axis++)
            {
                if (delta[axis] != 0)
                {
                    var one = (-half[axis] - from[axis]) / delta[axis];
                    var other = (half[axis] - from[axis]) / delta[axis];
                    enters = MathF.Max(enters, MathF.Min(one, other));
                    leaves = MathF.Min(leaves, MathF.Max(one, other));
                }
                else if (MathF.Abs(from[axis]) > half[axis])
                {
                    return null;
                }
            }
            return enters <= leaves ? enters : null;
        }
        if (Exact.Square(from + delta * after) <= radiusSquared)
        {
            return after;
        }
        // From the closest approach rather than the quadratic formula, which cancels badly.
        var closest = -Exact.Dot(from, delta) / Exact.Square(delta);
        var depth = radiusSquared - Exact.Square(from + delta * closest);
        var at = MathF.Max(after, closest - MathF.Sqrt(depth / Exact.Square(delta)));
        return closest > after && depth >= 0 && at <= 1 ? at : null;
    }
}

/// <summary>A checkpoint that counts for a vehicle now. <c>Node</c> is its place in the course.</summary>
public readonly record struct Target(Checkpoint Checkpoint, int Node);

/// <summary>One vehicle's movement in this tick.</summary>
public readonly struct Sweep
{
    private readonly Sweeps chunk;
    private readonly int row;

    internal Sweep(Sweeps chunk, int row) => (this.chunk, this.row) = (chunk, row);

    public int Vehicle => State.Vehicle;

    /// <summary>At the start and at the end of the tick.</summary>
    public (Pose Before, Pose After) Poses => (new(Centre(0), State.Before), new(Centre(1), State.After));

    /// <summary>The four offsets from its centre: forward, left, up.</summary>
    public ReadOnlySpan<Vector3> Wheels => chunk.Course.Wheels.AsSpan(4 * State.Group, 4);

    /// <summary>The checkpoints that count now, in the order that breaks ties. Ask again after a credit.</summary>
    public ReadOnlySpan<Target> Targets =>
        (State.Flags & (RowFlags.Jumped | RowFlags.Finished)) != 0 ? [] : chunk.Course.Targets[State.Node];

    private ref Row State => ref chunk.Rows[row];

    /// <summary>Where one of the four wheels is at the start and at the end of the tick.</summary>
    public (Vector3 From, Vector3 To) Corner(int wheel)
    {
        var (before, after) = Poses;
        return (before.Place(Wheels[wheel]), after.Place(Wheels[wheel]));
    }

    /// <summary>Credits a target at an instant.</summary>
    /// <returns>
    /// False, crediting nothing, if that would end a second lap in this tick or the vehicle has
    /// finished. Detection for the vehicle should then stop.
    /// </returns>
    public bool Credit(in Target target, float at)
    {
        ArgumentOutOfRangeException.ThrowIfZero(target.Node);
        var endsLap = chunk.Course.EndsLap[target.Node];
        if ((State.Flags & (RowFlags.Finished | (endsLap ? RowFlags.Lapped : 0))) != 0)
        {
            return false;
        }
        if (endsLap)
        {
            State.Flags |= (State.Flags & RowFlags.OnLastLap) != 0 ? RowFlags.Finished : RowFlags.Lapped;
        }
        State.Node = target.Node;
        lock (chunk.Credits)
        {
            chunk.Credits.Add(new(row, target.Node, at));
        }
        return true;
    }

    private Vector3 Centre(int end) =>
        new(chunk.Centres(end, 0)[row], chunk.Centres(end, 1)[row], chunk.Centres(end, 2)[row]);
}

/// <summary>The movements of all active vehicles in this tick, a row each.</summary>
/// <remarks>Different threads may work on different rows.</remarks>
public sealed class Sweeps : Counters
{
    private readonly float[][] centres;

    internal Sweeps(Pipe pipe, Course course)
    {
        (Course, Threads) = (course, pipe.In.ReadInt32());
        centres = [.. Enumerable.Range(0, 6).Select(_ => pipe.List<float>())];
        Rows = pipe.List<Row>();
    }

    public int Length => Rows.Length;

    /// <summary>How many threads to use.</summary>
    public int Threads { get; }

    internal Course Course { get; }

    internal Row[] Rows { get; }

    internal List<Credit> Credits { get; } = [];

    /// <summary>Every row's centre on an axis (0 to 2), at the start (0) or end (1) of the tick.</summary>
    public ReadOnlySpan<float> Centres(int end, int axis) => centres[3 * end + axis];

    public Sweep Row(int row)
    {
        Rows[row].Flags |= RowFlags.Opened;
        return new(this, row);
    }
}

/// <summary>Finds which checkpoints vehicles hit. One instance may serve many different worlds.</summary>
public abstract class Detector
{
    /// <summary>The names under which it counts its own work: letters, digits and <c>_</c>.</summary>
    public virtual IReadOnlyList<string> Counters => [];

    /// <summary>The shapes that it knows, beyond spheres and discs. <c>Checkpoint.Hit</c> knows them all.</summary>
    public virtual Features Supports => Features.None;

    /// <summary>Credits the hits of this tick.</summary>
    public abstract void Detect(Sweeps chunk);
}

// Pathfinders

/// <summary>A cell of the grid, counted from the top left.</summary>
public readonly record struct Cell(int X, int Y);

/// <summary>The grid on which paths are found. All outside it is blocked.</summary>
public sealed class Walls
{
    private static readonly Cell[] Offsets =
        [new(1, 0), new(0, 1), new(-1, 0), new(0, -1), new(1, 1), new(-1, 1), new(-1, -1), new(1, -1)];

    private readonly int[] regions;

    internal Walls(Pipe pipe)
    {
        (Width, HasDiagonals, regions) = (pipe.In.ReadInt32(), pipe.In.ReadInt32() != 0, pipe.List<int>());
        Height = regions.Length / Width;
    }

    public int Width { get; }

    public int Height { get; }

    /// <summary>Whether a step goes to one of 8 neighbours, rather than 4.</summary>
    public bool HasDiagonals { get; }

    /// <summary>The place of a cell of the grid in an array of all cells, row after row.</summary>
    public int Index(Cell cell) => cell.Y * Width + cell.X;

    public Cell Cell(int index) => new(index % Width, index / Width);

    public bool IsOpen(Cell cell) => (uint)cell.X < Width && (uint)cell.Y < Height && regions[Index(cell)] != -1;

    /// <summary>A number that two open cells share if there is a way between them.</summary>
    public int? Region(Cell cell) => IsOpen(cell) ? regions[Index(cell)] : null;

    /// <summary>Each cell that is one step from a cell, with the cost of that step.</summary>
    public IEnumerable<(Cell To, double Cost)> Steps(Cell from)
    {
        for (var step = 0; step < (HasDiagonals ? 8 : 4); step++)
        {
            var to = new Cell(from.X + Offsets[step].X, from.Y + Offsets[step].Y);
            if (IsOpen(to) && (step < 4 || (IsOpen(new(to.X, from.Y)) && IsOpen(new(from.X, to.Y)))))
            {
                yield return (to, step < 4 ? 1 : Math.Sqrt(2));
            }
        }
    }

    /// <summary>The length of the shortest path if no wall were in the way: A*'s usual estimate.</summary>
    public double DistanceWithoutWalls(Cell from, Cell to)
    {
        var (x, y) = (Math.Abs(from.X - to.X), Math.Abs(from.Y - to.Y));
        return HasDiagonals ? Math.Max(x, y) + (Math.Sqrt(2) - 1) * Math.Min(x, y) : x + y;
    }
}

/// <summary>The paths of one call of <c>FindMany</c>.</summary>
public sealed class Paths
{
    internal List<int> Lengths { get; } = [];

    internal List<Cell> Cells { get; } = [];

    /// <summary>Adds the next start's path.</summary>
    /// <remarks>It may stop at any cell that an earlier path lists, and then goes on as that did.</remarks>
    public void Push(IReadOnlyCollection<Cell> path)
    {
        Lengths.Add(path.Count);
        Cells.AddRange(path);
    }
}

/// <summary>Finds paths on a grid. An answer must depend only on the walls and the question.</summary>
public abstract class Pathfinder
{
    /// <summary>It promises that no path is more than this many times as long as the shortest.</summary>
    public virtual double Factor => 1;

    /// <summary>Forgets everything and starts on these walls.</summary>
    public virtual void Load(Walls walls) { }

    /// <summary>Fills the empty path with the cells from start to goal, or with none if there is no way.</summary>
    /// <remarks>Cells in the middle of a straight or diagonal run may be left out.</remarks>
    public abstract void Find(Walls walls, Cell start, Cell goal, List<Cell> path);

    /// <summary>Override this to serve a crowd with one search: push a path for each start in turn.</summary>
    /// <remarks>If it pushes none, <c>Find</c> is called for each.</remarks>
    public virtual void FindMany(Walls walls, ReadOnlySpan<Cell> starts, Cell goal, Paths paths) { }
}

/// <summary>What this program offers. The first of each kind is the default.</summary>
public sealed class Program
{
    private readonly List<(string Name, Func<object> Make)> offers = [];

    public Program Claims(string name, Func<ClaimStrategy> make) => Add(name, make);

    public Program Detector(string name, Func<Detector> make) => Add(name, make);

    public Program Pathfinder(string name, Func<Pathfinder> make) => Add(name, make);

    /// <summary>Answers waybench until it has no more to ask, and then ends the process.</summary>
    public void Serve()
    {
        if (Pipe.ToWaybench is not { } pipe)
        {
            Console.Error.WriteLine("This is a plug-in. Run: waybench stress --plugin THIS_PROGRAM");
            Environment.Exit(2);
            return;
        }
        new Server(pipe, offers).Run();
        Environment.Exit(0);
    }

    private Program Add(string name, Func<object> make)
    {
        offers.Add((name, make));
        return this;
    }
}

// The protocol

/// <summary>Sums in the simulation's order, which <c>Vector3.Dot</c> does not promise.</summary>
internal static class Exact
{
    public static float Dot(Vector3 a, Vector3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;

    public static float Square(Vector3 a) => Dot(a, a);
}

[Flags]
internal enum RowFlags { Jumped = 1, Finished = 2, OnLastLap = 4, Lapped = 8, Opened = 16 }

internal record struct Row(int Vehicle, int Group, int Node, RowFlags Flags, Quaternion Before, Quaternion After);

internal readonly record struct Credit(int Row, int Node, float At);

internal sealed class Course
{
    private readonly record struct Node(
        int Id, int Flags, float Radius, Vector3 Centre, Vector3 Normal, Vector3 HalfSize, Vector3 Left, Vector3 Up)
    {
        public Checkpoint Checkpoint =>
            new(Id, Centre, Radius, (Flags & 1) != 0 ? Normal : null, (Flags & 4) != 0 ? HalfSize : null, Left, Up);
    }

    public Course(Pipe pipe)
    {
        Wheels = pipe.List<Vector3>(each: 4);
        var nodes = pipe.List<Node>();
        EndsLap = [.. nodes.Select(node => (node.Flags & 2) != 0)];
        Target[] every = [.. nodes.Select((it, node) => new Target(it.Checkpoint, node))];
        Targets = [.. nodes.Select(_ => pipe.List<int>().Select(node => every[node]).ToArray())];
    }

    public Vector3[] Wheels { get; }

    public bool[] EndsLap { get; }

    public Target[][] Targets { get; }
}

/// <summary>Takes over standard input and output, and sends the program's prints to standard error.</summary>
internal sealed class Pipe(Stream requests, Stream replies)
{
    public static Pipe? ToWaybench { get; private set; }

    public BinaryReader In { get; } = new(new BufferedStream(requests));

    /// <summary>The reply that is being made, after room for its header.</summary>
    public BinaryWriter Out { get; } = new(new MemoryStream { Position = 16 });

    // Before Main, so that no logger can have kept the real standard output.
    [ModuleInitializer]
    internal static void Open()
    {
        if (Environment.GetEnvironmentVariable("WAYBENCH_PLUGIN") is null)
        {
            return;
        }
        var replies = Console.OpenStandardOutput();
        ToWaybench = new(Console.OpenStandardInput(), replies);
        Console.SetIn(TextReader.Null);
        Console.SetOut(Console.Error);
        _ = OperatingSystem.IsWindows() ? SetStdHandle(-11, GetStdHandle(-12)) : Dup2(2, 1);
        // The runtime would print it too, but then be slow to abort.
        AppDomain.CurrentDomain.UnhandledException += (_, thrown) =>
        {
            Console.Error.WriteLine($"Unhandled exception. {thrown.ExceptionObject}");
            Environment.Exit(1);
        };
        replies.Write("waybench plug-in 1\n"u8);
    }

    /// <summary>Waits for a request, and returns its tag. Null when waybench has no more.</summary>
    public string? Receive() => In.ReadBytes(8) is { Length: 8 } header ? Encoding.ASCII.GetString(header, 0, 4) : null;

    public T[] List<T>(int each = 1)
        where T : struct
    {
        var list = new T[each * In.ReadInt32()];
        In.BaseStream.ReadExactly(MemoryMarshal.AsBytes(list.AsSpan()));
        return list;
    }

    public void Put<T>(List<T> list)
        where T : struct
    {
        Out.Write(list.Count);
        Out.Write(MemoryMarshal.AsBytes(CollectionsMarshal.AsSpan(list)));
    }

    public void Put(string text) => Put(Encoding.UTF8.GetBytes(text).ToList());

    public void Put(Counters counters)
    {
        Out.Write(counters.Counts.Count);
        foreach (var (name, total) in counters.Counts)
        {
            Put(name);
            Out.Write(total);
        }
    }

    public void Send(string tag, long nanoseconds)
    {
        var reply = (MemoryStream)Out.BaseStream;
        var size = (int)reply.Position;
        reply.Position = 0;
        Out.Write(Encoding.ASCII.GetBytes(tag));
        Out.Write(size - 8);
        Out.Write(nanoseconds);
        replies.Write(reply.GetBuffer(), 0, size);
    }

    [DllImport("libc", EntryPoint = "dup2")]
    private static extern int Dup2(int from, int to);

    [DllImport("kernel32")]
    private static extern nint GetStdHandle(int which);

    [DllImport("kernel32")]
    private static extern int SetStdHandle(int which, nint handle);
}

/// <summary>Answers each request. Only the plug-in's own calls are timed.</summary>
internal sealed class Server(Pipe pipe, List<(string Name, Func<object> Make)> offers)
{
    private readonly Stopwatch clock = new();
    private object? plugIn;
    private AgentRules[] rules = [];
    private int threads;
    private Routes? routes;
    private Course? course;
    private Walls? walls;

    public void Run()
    {
        pipe.Out.Write(offers.Count);
        offers.ForEach(offer => Offer(offer.Name, offer.Make()));
        pipe.Send("OFFR", 0);
        while (pipe.Receive() is { } tag)
        {
            clock.Reset();
            switch (tag, plugIn)
            {
                case ("MAKE", _): Make(); break;
                case ("LOAD", ClaimStrategy strategy): Load(strategy); break;
                case ("TICK", ClaimStrategy strategy): Tick(strategy, routes!); break;
                case ("RACE", Detector): course = new(pipe); break;
                case ("MOVE", Detector detector): Move(detector); break;
                case ("GRID", Pathfinder pathfinder): Grid(pathfinder); break;
                case ("FIND", Pathfinder pathfinder): Find(pathfinder, walls!); break;
                default: throw new InvalidDataException("waybench sent an unknown request");
            }
            pipe.Send(tag, (long)(clock.ElapsedTicks * 1e9 / Stopwatch.Frequency));
        }
    }

    private void Offer(string name, object offered)
    {
        var strategy = offered as ClaimStrategy;
        pipe.Out.Write(offered switch { ClaimStrategy => 0, Detector => 1, _ => 2 });
        pipe.Put(name);
        pipe.Out.Write((int)(strategy?.Promise ?? Promise.Exact));
        pipe.Out.Write((int)(strategy?.Supports ?? (offered as Detector)?.Supports ?? Features.None));
        pipe.Out.Write((offered as Pathfinder)?.Factor ?? strategy?.Limits.Factor ?? 0.0);
        pipe.Out.Write(strategy?.Limits.Ticks ?? -1);
        var counters = strategy?.Counters ?? (offered as Detector)?.Counters ?? [];
        pipe.Out.Write(counters.Count);
        foreach (var counter in counters)
        {
            pipe.Put(counter);
        }
    }

    private void Make()
    {
        var (input, offer, used) = (pipe.In, pipe.In.ReadInt32(), (Features)pipe.In.ReadInt32());
        rules = [.. Enumerable.Range(0, input.ReadInt32()).Select(_ =>
            new AgentRules(input.ReadUInt64(), input.ReadSingle(), input.ReadInt32(), input.ReadInt32() != 0))];
        (plugIn as IDisposable)?.Dispose();
        plugIn = offers[offer].Make();
        (plugIn as ClaimStrategy)?.Configure(used, rules);
    }

    private void Load(ClaimStrategy strategy)
    {
        (threads, routes) = (pipe.In.ReadInt32(), new(pipe));
        var free = Array.ConvertAll(pipe.List<int>(), hasRoom => hasRoom != 0);
        clock.Start();
        strategy.Load(routes, free, threads);
        clock.Stop();
    }

    private void Tick(ClaimStrategy strategy, Routes loaded)
    {
        var (tick, holders, releases) = (pipe.In.ReadInt32(), pipe.List<Holder>(), pipe.List<Release>());
        var round = new Round(pipe, loaded, rules, tick, threads);
        var grants = new Grants(Math.Min(round.Queue.Length, loaded.Count));
        clock.Start();
        foreach (var holder in holders)
        {
            strategy.OnHeld(loaded, holder);
        }
        foreach (var release in releases)
        {
            strategy.OnRelease(loaded, release);
        }
        if (!round.Queue.IsEmpty)
        {
            strategy.Claim(round, grants);
        }
        clock.Stop();
        pipe.Put(grants.List);
        pipe.Out.Write(grants.Conflicts);
        pipe.Put(grants);
    }

    private void Move(Detector detector)
    {
        var chunk = new Sweeps(pipe, course!);
        clock.Start();
        detector.Detect(chunk);
        clock.Stop();
        pipe.Put(chunk.Credits);
        pipe.Out.Write(chunk.Rows.Count(row => (row.Flags & RowFlags.Opened) != 0));
        pipe.Put(chunk);
    }

    private void Grid(Pathfinder pathfinder)
    {
        walls = new(pipe);
        clock.Start();
        pathfinder.Load(walls);
        clock.Stop();
    }

    private void Find(Pathfinder pathfinder, Walls loaded)
    {
        var goal = new Cell(pipe.In.ReadInt32(), pipe.In.ReadInt32());
        var (starts, paths) = (pipe.List<Cell>(), new Paths());
        clock.Start();
        if (starts is [var start])
        {
            pathfinder.Find(loaded, start, goal, paths.Cells);
            paths.Lengths.Add(paths.Cells.Count);
        }
        else
        {
            pathfinder.FindMany(loaded, starts, goal, paths);
        }
        clock.Stop();
        pipe.Put(paths.Lengths);
        pipe.Put(paths.Cells);
    }
}
