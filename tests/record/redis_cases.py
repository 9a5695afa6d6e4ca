"""Records Redis 8.8's replies.

PYTHONPATH=tests/python .venv/bin/python tests/record/redis_cases.py
"""

import json

from redis import ResponseError
from servers import ROOT, redis_server

# A starting value in hex, and commands without their key.
SCRIPTS = """
| SETBIT 17 0; GETBIT 17; SETBIT 17 1; SETBIT 17 1; GETBIT 4294967295
ff0f01 | BITCOUNT; BITCOUNT -100 -50; BITCOUNT 0 -100; BITCOUNT -50 -100; BITCOUNT 2 1
ff0f01 | BITCOUNT 5 13 bit; BITCOUNT -100 -50 bit; BITCOUNT -9223372036854775808 9223372036854775807
| BITPOS 0; BITPOS 0 5 2; BITPOS 1; BITCOUNT; GETRANGE 0 -1; STRLEN
ffff | BITPOS 0; BITPOS 0 1; BITPOS 0 2; BITPOS 0 0 -1; BITPOS 0 0 100; BITPOS 0 0 100 bit
ff0f01 | BITPOS 1 -50 -100; BITPOS 1 1; BITPOS 1 8 11 bit; BITPOS 0 -2
| BITFIELD; BITFIELD OVERFLOW SAT; BITFIELD GET u8 100; BITFIELD SET u4 #3 15
ff | BITFIELD GET u8 4 GET i8 4 GET i1 0; BITFIELD get u8 #536870911; BITFIELD GET u8 #536870912
| BITFIELD OVERFLOW FAIL SET u8 16 256
00 | BITFIELD OVERFLOW FAIL INCRBY u8 0 -1 INCRBY u8 0 5; BITFIELD SET u8 0 -2
05 | BITFIELD OVERFLOW FAIL SET u8 0 -2; BITFIELD OVERFLOW SAT INCRBY u8 0 -6
05 | BITFIELD OVERFLOW SAT SET u8 0 -2
05 | BITFIELD OVERFLOW SAT SET i8 0 -9223372036854775680
05 | BITFIELD OVERFLOW SAT SET i8 0 -9223372036854775681
| BITFIELD OVERFLOW SAT SET i63 0 -4611686018427387905
7fffffffffffffff | BITFIELD GET u63 1 INCRBY i64 0 1; BITFIELD OVERFLOW FAIL INCRBY i64 0 -1
| BITFIELD SET u8 0 1 GET u64 0; BITFIELD GET U8 0; BITFIELD SET u8 0 1 OVERFLOW x
| BITFIELD SET u8 0; BITFIELD SET u63 0 9223372036854775808; BITFIELD GET u8 +1; BITFIELD GET u8 01
ff | SETRANGE 5 x; SETRANGE 3 x41; APPEND x0a; SETRANGE 536870912 x41; STRLEN
414243 | GETRANGE -100 -50; GETRANGE 0 -100; GETRANGE -50 -100; GETRANGE 1 100
"""
SOURCES = [["f0ff", "30", "91"], ["ffff", ""], ["f0"], ["f0", "f0"], [""]]
OPERATORS = ["and", "or", "xor", "not", "diff", "diff1", "andor", "one"]
DUMPED = [b"\x80", b"1", b"-128", b"32767", b"2147483648", bytes(20), bytes(21), b"ab" * 200]


def plain(value):
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return {"hex": value.hex()}
    return {"int": str(value)} if isinstance(value, int) and abs(value) >= 2**53 else value


def argument(word):
    if word.startswith("x"):
        return bytes.fromhex(word[1:])
    return word if word.isalpha() else int(word)


def outcome(run):
    try:
        return {"is": plain(run())}
    except ResponseError:
        return {"error": True}


def command(client, text):
    name, *words = text.split()
    args = [" ".join(words)] if name == "BITFIELD" else [argument(word) for word in words]
    sent = words if name == "BITFIELD" else args
    reply = outcome(lambda: client.execute_command(name, "k", *sent))
    return {"call": name.lower(), "args": plain(args), **reply}


def script(client, line):
    start, commands = (part.strip() for part in line.split("|"))
    client.delete("k")
    if start:
        client.set("k", bytes.fromhex(start))
    steps = [command(client, text) for text in commands.split(";")]
    steps.append({"call": "to_hex", "is": (client.get("k") or b"").hex()})
    return {"name": line, "make": {"call": "Bitmap", "args": [{"hex": start}]}, "steps": steps}


def operators(client, sources):
    values = {f"s{index}": bytes.fromhex(value) for index, value in enumerate(sources)}
    client.mset(values)
    steps = []
    for op in OPERATORS:
        for call, read in [("db.bitop", client.get), ("db.bitop_count", client.bitcount)]:

            def run(op=op, read=read):
                client.bitop(op, "k", *values)
                return b"" if read("k") is None else read("k")

            steps.append({"call": call, "args": plain([op, *values.values()]), **outcome(run)})
    return {"name": f"BITOP on {sources}", "steps": steps}


def dumps(client):
    steps = []
    for value in DUMPED:
        client.set("k", value)
        args = plain([client.dump("k")])
        steps.append({"call": "Bitmap.from_dump", "args": args, "is": plain(value)})
    return {"name": "DUMP of plain, integer and packed strings", "steps": steps}


with redis_server() as client:
    cases = [script(client, line) for line in SCRIPTS.strip().splitlines()]
    cases += [operators(client, sources) for sources in SOURCES] + [dumps(client)]
lines = ",\n".join(json.dumps(case) for case in cases)
(ROOT / "tests/cases/redis.json").write_text(f"[\n{lines}\n]\n")
