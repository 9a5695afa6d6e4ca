"""What the drivers' errors mean."""

from ._error import Error

POSTGRES_NO_TABLE, MYSQL_NO_TABLE = "42P01", 1146
POSTGRES_NOT_SERIALIZABLE, MYSQL_DEADLOCK, MARIADB_ROW_CHANGED = "40001", 1213, 1020


def code_of(why: Exception) -> object:
    """MySQL's number for the error, PostgreSQL's SQLSTATE, or SQLite's name."""
    if type(why).__module__.startswith("pymysql"):
        return why.args[0] if why.args else None
    names = ("sqlstate", "pgcode", "sqlite_errorname")
    return next((getattr(why, name) for name in names if hasattr(why, name)), None)


def is_lost_race(why: Exception) -> bool:
    """Whether the database undid the statement for another's sake, so it may be sent again."""
    return code_of(why) in (POSTGRES_NOT_SERIALIZABLE, MYSQL_DEADLOCK, MARIADB_ROW_CHANGED)


def is_missing_table(why: Exception) -> bool:
    if code_of(why) == "SQLITE_ERROR":
        return str(why).startswith("no such table")
    return code_of(why) in (POSTGRES_NO_TABLE, MYSQL_NO_TABLE)


def is_locked_file(why: Exception) -> bool:
    return code_of(why) == "SQLITE_BUSY"


def refuse_implicit_commit(mysql_statement: str) -> None:
    if mysql_statement.startswith("CREATE"):
        raise Error("MySQL would commit the transaction that is open: end it before create()")


def refuse_pipeline(pipeline_status: int) -> None:
    if pipeline_status:
        raise Error("check-ins wait for each reply: call them outside the connection's pipeline()")
