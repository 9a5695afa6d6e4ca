"""`daybits export`."""

import sys
from argparse import Namespace

from .._error import Error
from .._extras import require
from .._progress import progress_bar
from .output import replacing
from .selection import choose, of_days
from .source import Source
from .terminal import say


def export(source: Source, arguments: Namespace) -> None:
    if not arguments.output.lower().endswith((".parquet", ".pq")):
        raise Error(f"export writes Parquet: name the file .parquet, not {arguments.output}")
    parquet = require("pyarrow.parquet", "parquet")
    pa = require("pyarrow", "parquet")
    with replacing(arguments.output, source) as draft:
        choices = of_days(*choose(source, arguments))
        loads = [choice.load(source) for choice in choices]
        streams = [pa.RecordBatchReader.from_stream(loaded.activity) for loaded in loads]

        id_types = {stream.schema.field("uid").type for stream in streams}
        columns = [
            ("uid", id_types.pop() if len(id_types) == 1 else pa.string()),
            ("date", pa.date32()),
        ]
        # Several families are told apart as `by_event` expects.
        schema = pa.schema(columns + ([("event", pa.string())] if len(loads) > 1 else []))
        rows = 0
        with (
            parquet.ParquetWriter(draft, schema) as writer,
            progress_bar(source.shows_progress, " rows") as step,
        ):
            for loaded, stream in zip(loads, streams, strict=True):
                loaded.print_warnings()
                for batch in stream:
                    arrays = [*batch.columns, pa.repeat(loaded.keys.pattern, len(batch))]
                    writer.write_batch(
                        pa.record_batch(arrays[: len(schema)], schema.names).cast(schema)
                    )
                    rows += len(batch)
                    step(len(batch))
    patterns = ", ".join(loaded.keys.pattern for loaded in loads)
    say(f"Wrote {rows:,} events of {patterns} to {arguments.output}", file=sys.stderr)
