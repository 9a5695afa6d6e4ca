"""Raw Redis bytes in, days and a streak out."""

import daybits as db

# What GET returns for each key.
values = {"sign:1001:202604": b"\x80\x00\x00\x1c", "sign:1001:202605": b"\xc0"}
days = db.SignIns.from_keys(values, "sign:{uid}:{yyyyMM}")
streak = days.streak("2026-05-02")

print("Python\n  signed:", *days.dates())
print(f"  streak: {streak.length} days, since {streak.start}")
