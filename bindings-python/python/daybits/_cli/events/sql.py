"""Text that goes into a query."""


def literal(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))
