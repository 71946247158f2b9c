// A strategy that grants any free route, with the fault that the first argument names.

using Waybench;

var log = Console.Out;
log.Write("starting");
new Waybench.Program().Claims("mine", () => new Faulty(args[0], log)).Serve();

internal sealed class Faulty(string fault, TextWriter log) : ClaimStrategy
{
    private Stack<int> free = [];
    private int releases;

    public override Promise Promise => Promise.Loose;

    public override Limits Limits => new(fault == "far" ? 1.5f : null, 2);

    public override IReadOnlyList<string> Counters => ["newcomers"];

    public override void Load(Routes routes, bool[] free, int threads) =>
        this.free = new(Enumerable.Range(0, routes.Count).Where(route => free[route]));

    public override void Release(Routes routes, int route)
    {
        free.Push(route);
        if (++releases == 3 && fault == "throw")
        {
            throw new InvalidOperationException("no such guard");
        }
        else if (releases == 3 && fault == "prints")
        {
            log.Write("by a logger, ");
            Console.OpenStandardOutput().Write("by a stream\n"u8);
        }
    }

    public override void Claim(Round round, Grants grants)
    {
        grants.Count("newcomers", round.Newcomers.Length);
        for (var turn = 0; turn < round.Queue.Length && free.Count > 0; turn++)
        {
            grants.Push(new(turn, free.Pop(), 0));
        }
    }
}
