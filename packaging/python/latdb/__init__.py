"""latdb's SQL functions and views, for Python's sqlite3 module.

db = latdb.connect("latency.db")
db.execute("SELECT seq_len, percentile(wall_us, 0.99) FROM samples GROUP BY seq_len")
"""

from __future__ import annotations

import os
import sqlite3
import subprocess
from pathlib import Path
from typing import Any

__all__ = ["connect", "load", "loadable_path"]

_PACKAGE = Path(__file__).absolute().parent
_APPLICATION_ID = 0x4C415444


def loadable_path() -> str:
    """The path of the extension, for any other SQLite client."""
    return str(_PACKAGE / "latdb.so")


def load(connection: sqlite3.Connection) -> None:
    """Adds latdb's functions to the connection, and leaves the loading of extensions off."""
    _require_extensions(connection)
    connection.enable_load_extension(True)
    try:
        connection.load_extension(loadable_path())
    finally:
        connection.enable_load_extension(False)


def connect(path: str | os.PathLike[str] | None = None, **options: Any) -> sqlite3.Connection:  # noqa: ANN401
    """Opens a database with the functions loaded. The options are those of sqlite3.connect().

    The path defaults to $LATDB_DB, or else latency.db. A new file gets latdb's tables and views, an
    older latdb's is upgraded, and any other SQLite file is left as it is.
    """
    _require_extensions(sqlite3.Connection)
    if path is None:
        path = os.environ.get("LATDB_DB") or "latency.db"
    options.setdefault("timeout", 60)
    connection: sqlite3.Connection = sqlite3.connect(path, **options)
    try:
        load(connection)
        _prepare(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def _require_extensions(connection: object) -> None:
    if not hasattr(connection, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            "this Python's sqlite3 module was built unable to load extensions. Use the Python of "
            "Debian, Ubuntu, conda-forge or uv, or build it with "
            "--enable-loadable-sqlite-extensions. INSERT INTO samples and the view "
            "latency_summary need no extension: run `latdb init`, and use sqlite3.connect()"
        )


def _prepare(connection: sqlite3.Connection) -> None:
    """Has `latdb init` make or upgrade the file, unless it is in memory or someone else's."""
    file = connection.execute("PRAGMA database_list").fetchone()[2]
    (application_id,) = connection.execute("PRAGMA application_id").fetchone()
    (pages,) = connection.execute("PRAGMA page_count").fetchone()
    if not file or (pages > 0 and application_id != _APPLICATION_ID):
        return
    command = [_program(), "--db", file, "init"]
    outcome = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if outcome.returncode != 0:
        raise sqlite3.OperationalError(outcome.stderr.decode(errors="replace").strip())
    connection.execute("SELECT count(*) FROM sqlite_master")  # So that it reads the new schema.


def _program() -> str:
    """Every installer puts bin/ beside a folder that holds the package, at one depth or another."""
    for prefix in _PACKAGE.parents:
        if (prefix / "bin/latdb").is_file():
            return str(prefix / "bin/latdb")
    raise FileNotFoundError(f"there is no bin/latdb above {_PACKAGE}; install the wheel again")
