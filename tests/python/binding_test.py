"""The installed Python package. tests/cli/package_test.cpp runs this in an empty folder."""

import os
import shutil
import sqlite3
import unittest
from pathlib import Path

import latdb

DATABASES = Path(__file__).parent.parent / "data/databases"


class Binding(unittest.TestCase):
    def test_a_new_file_takes_samples(self) -> None:
        with latdb.connect(Path("-new é.db")) as db:
            rows = [(us,) for us in range(1, 101)]
            db.executemany("INSERT INTO samples (run, wall_us) VALUES ('r', ?)", rows)
        figures = latdb.connect("-new é.db").execute("SELECT n, p99_us FROM latency_report")
        self.assertEqual(figures.fetchall(), [(100, 99)])

    def test_the_default_is_the_command_s(self) -> None:
        os.environ["LATDB_DB"] = "named.db"
        self.assertEqual(latdb.connect().execute("SELECT * FROM runs").fetchall(), [])
        self.assertTrue(Path("named.db").exists())

    def test_an_older_file_is_upgraded_and_a_newer_one_refused(self) -> None:
        shutil.copy(DATABASES / "v2.db", "old.db")
        with latdb.connect("old.db") as db:
            db.execute("INSERT INTO samples (run, wall_us) VALUES ('r', 1)")
            db.execute("UPDATE latdb_format SET version = 99")
            db.execute("PRAGMA user_version = 99")
        self.assertRaisesRegex(sqlite3.OperationalError, "99", latdb.connect, "old.db")

    def test_other_databases_only_gain_the_functions(self) -> None:
        sqlite3.connect("mine.db").execute("CREATE TABLE t AS SELECT 4 AS x")
        before = Path("mine.db").read_bytes()
        self.assertEqual(
            latdb.connect("mine.db").execute("SELECT median(x) FROM t").fetchone(), (4,)
        )
        self.assertEqual(Path("mine.db").read_bytes(), before)
        self.assertEqual(latdb.connect(":memory:").execute("SELECT var_pop(1)").fetchone(), (0,))
        self.assertFalse(Path(":memory:").exists())

    def test_sql_cannot_load_extensions_afterwards(self) -> None:
        db = sqlite3.connect(":memory:")
        latdb.load(db)
        with self.assertRaisesRegex(sqlite3.OperationalError, "not authorized"):
            db.execute("SELECT load_extension(?)", [latdb.loadable_path()])

    def test_a_python_without_extensions_is_told_what_to_do(self) -> None:
        self.assertRaisesRegex(sqlite3.NotSupportedError, "conda-forge", latdb.load, object())


if __name__ == "__main__":
    unittest.main()
