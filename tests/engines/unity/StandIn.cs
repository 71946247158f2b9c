// The few parts of Unity that EventLog.cs uses, and a game that writes ../expected.csv through it.

using System;
using System.Globalization;
using System.Reflection;

namespace UnityEngine
{
    enum RuntimeInitializeLoadType { SubsystemRegistration }

    sealed class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { }
    }

    static class Application
    {
        public static string persistentDataPath => ".";
    }

    static class Time
    {
        public static int frameCount;
        public static double timeAsDouble => frameCount / 2.0;
    }

    static class Game
    {
        const string Gate = "the \"old\" gate, café";

        static void Main()
        {
            var decimalComma = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            decimalComma.NumberFormat.NumberDecimalSeparator = ",";
            CultureInfo.CurrentCulture = decimalComma;
            foreach (var method in typeof(EventLog).GetMethods(BindingFlags.Static | BindingFlags.NonPublic))
            {
                if (method.IsDefined(typeof(RuntimeInitializeOnLoadMethodAttribute))) method.Invoke(null, null);
            }

            EventLog.Add("claim", "a", Gate);
            Time.frameCount++; // It goes to the pool.
            EventLog.Add("removed", "a");
            EventLog.Add("release", "a", Gate);
            Time.frameCount++;
            EventLog.Add("spawn", "a");
            EventLog.Add("claim", "a", Gate);
            Time.frameCount++; // The scene changes, and the guard releases after its table has gone.
            EventLog.ReleaseAll();
            EventLog.Add("release", "a", Gate);
            EventLog.Add("removed", "a");
            Time.frameCount++;
            EventLog.Add("claim", "b", Gate);
            Time.frameCount++; // The game quits.
            EventLog.Add("removed", "b");
            EventLog.ReleaseAll();
        }
    }
}
