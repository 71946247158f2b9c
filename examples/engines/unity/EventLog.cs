// Writes events.csv in Application.persistentDataPath, for `waybench audit`. Main thread only.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;

public static class EventLog
{
    static StreamWriter file;

    // The open claims, and those that ReleaseAll ended.
    static readonly HashSet<(string, string)> held = new HashSet<(string, string)>();
    static readonly HashSet<(string, string)> ended = new HashSet<(string, string)>();

    // Statics outlive Play mode where domain reloading is off.
    [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
    static void Open()
    {
        held.Clear();
        ended.Clear();
        file?.Dispose();
        file = new StreamWriter(Path.Combine(Application.persistentDataPath, "events.csv"));
        file.AutoFlush = true;
        file.WriteLine("tick,time,event,entity,target");
    }

    public static void Add(string kind, string entity, string target = "")
    {
        if (kind == "claim")
        {
            held.Add((entity, target));
            ended.Remove((entity, target));
        }
        else if (kind == "release")
        {
            held.Remove((entity, target));
            if (ended.Remove((entity, target))) return;
        }
        file.WriteLine(FormattableString.Invariant(
            $"{Time.frameCount},{Time.timeAsDouble:F6},{kind},{Quote(entity)},{Quote(target)}"));
    }

    // Call it when the table of claims is destroyed. The game's own release of one may still follow.
    public static void ReleaseAll()
    {
        foreach (var (entity, target) in held.ToList())
        {
            Add("release", entity, target);
            ended.Add((entity, target));
        }
    }

    static string Quote(string text) => "\"" + text.Replace("\"", "\"\"") + "\"";
}
