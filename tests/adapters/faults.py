"""The example's strategy, with the fault that the first argument names."""

import os
import struct
import subprocess
import sys
import time

import example
import waybench

FAULT = sys.argv[1]


class Faulty(example.SortedNodes):
    releases = 0

    def counters(self):
        return ["newcomers"]

    def promise(self):
        return waybench.Promise.LOOSE if FAULT in ("late", "factor") else super().promise()

    def limits(self):
        return waybench.Limits(0.5 if FAULT == "factor" else 1.5, 2)

    def claim(self, round, grants):
        grants.count("newcomers", len(round.newcomers))
        if FAULT in ("sleeps", "lost"):
            time.sleep(0.5)
        if FAULT != "late" or round.tick % 4 == 3:
            super().claim(round, grants)

    def release(self, routes, route):
        super().release(routes, route)
        self.releases += 1
        if self.releases != 3:
            return
        if FAULT == "prints":
            print("by print,", sys.stdin.read(), end="")
            os.write(1, b"by write,")
            subprocess.run(["echo", "by a child"], check=True)
        elif FAULT == "raise":
            raise KeyError("no such guard")
        elif FAULT == "asserts":
            print("assert(flags | MASK)\nin release", file=sys.stderr, flush=True)
            os._exit(1)
        elif FAULT == "fork":
            if os.fork() == 0:
                time.sleep(3600)
            os.abort()
        elif FAULT == "spin":
            helper = subprocess.Popen(["sleep", "3600"])
            with open("pids.part", "w") as file:
                file.write(f"{os.getpid()} {helper.pid}")
            os.rename("pids.part", "pids")
            # It holds the interpreter's lock, so no thread of this process could end it.
            sum(range(1 << 62))


def tick(server, request, tick=waybench._Server.tick):
    reply = tick(server, request)
    server.nanoseconds = {"lost": 0, "forged": 1 << 62}.get(FAULT, server.nanoseconds)
    forged = {"short": reply[:-1], "long": reply + b"?", "many": struct.pack("<I", 1 << 31)}
    return forged.get(FAULT, reply)


print("starting the waybench plug-in for guards")
waybench._Server.tick = tick
waybench.Program().claims({"taken": "scan", "comma": "a,b"}.get(FAULT, "mine"), Faulty).serve()
