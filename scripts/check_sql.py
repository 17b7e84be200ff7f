"""Run the tests of `to_sql` in a real PostgreSQL and a local Spark.

    python -m scripts.check_sql [postgres] [spark] [pytest's options]

Both start on the loopback address in a temporary folder, and are stopped at the end. PostgreSQL
needs psycopg, and `initdb` and `pg_ctl` on the PATH. Spark needs pyspark and Java.
"""

import contextlib
import itertools
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow
import pytest

from tests import databases

Runner = Callable[[str, pd.DataFrame], pd.DataFrame]

LOOPBACK = "127.0.0.1"
TESTS = Path(databases.__file__).parent
POSTGRES_TYPES = {"f": "double precision", "i": "bigint", "b": "boolean", "M": "timestamp"}


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def postgres(folder: Path) -> Iterator[Runner]:
    import psycopg
    from psycopg.sql import SQL, Identifier

    port, password, cluster = free_port(), secrets.token_hex(), folder / "cluster"
    (folder / "password").write_text(password)
    owner = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    if owner:
        shutil.chown(folder, owner)

    def server(*command: str) -> None:
        subprocess.run(
            [*command, "-D", cluster], user=owner, cwd=folder, check=True, stdout=subprocess.DEVNULL
        )

    def run(statement: str, data: pd.DataFrame) -> pd.DataFrame:
        table, types = Identifier(databases.TABLE), [dtype.kind for dtype in data.dtypes]
        columns = SQL(", ").join(
            SQL("{} {}").format(Identifier(name), SQL(POSTGRES_TYPES.get(kind, "text")))
            for name, kind in zip(data.columns, types, strict=True)
        )
        with connection.transaction(force_rollback=True), connection.cursor() as cursor:
            cursor.execute(SQL("CREATE TABLE {} ({})").format(table, columns))
            with cursor.copy(SQL("COPY {} FROM STDIN").format(table)) as copy:
                for row in pyarrow.Table.from_pandas(data, preserve_index=False).to_pylist():
                    copy.write_row(list(row.values()))
            rows = cursor.execute(statement).fetchall()
            return pd.DataFrame(rows, columns=[column.name for column in cursor.description])

    server(
        "initdb", "-U", "rparity", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "-N"
    )
    options = f"-h {LOOPBACK} -p {port} -k ''"
    server("pg_ctl", "start", "--wait", "-l", "log", "-o", options)
    try:
        with psycopg.connect(
            host=LOOPBACK, port=port, user="rparity", password=password, dbname="postgres"
        ) as connection:
            print("PostgreSQL", connection.info.parameter_status("server_version"))
            yield run
    finally:
        server("pg_ctl", "stop", "--wait", "-m", "fast")


@contextlib.contextmanager
def spark(folder: Path) -> Iterator[Runner]:
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = LOOPBACK
    settings = {
        "spark.master": "local[1]",
        "spark.driver.host": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder),
    }
    files = (folder / f"{number}.parquet" for number in itertools.count())

    def run(statement: str, data: pd.DataFrame) -> pd.DataFrame:
        # From a file, since Spark generates no code for rows that it holds in the plan.
        data.to_parquet(file := next(files), index=False, coerce_timestamps="us")
        session.read.parquet(str(file)).createOrReplaceTempView(f"`{databases.TABLE}`")
        result = session.sql(statement)
        return pd.DataFrame(map(tuple, result.collect()), columns=result.columns)

    with SparkSession.builder.config(map=settings).getOrCreate() as session:
        print("Spark", session.version)
        yield run


def main() -> int:
    servers = {"postgres": postgres, "spark": spark}
    chosen = [word for word in sys.argv[1:] if word in servers] or list(servers)
    options = [word for word in sys.argv[1:] if word not in servers]
    files = [f for f in TESTS.rglob("test_*.py") if "tests.databases" in f.read_text("utf-8")]
    with contextlib.ExitStack() as stack:
        for name in chosen:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            databases.RUNNERS[name] = stack.enter_context(servers[name](folder))
        databases.DIALECTS[:] = chosen
        return pytest.main([*map(str, sorted(files)), "-k", " or ".join(chosen), *options])


if __name__ == "__main__":
    sys.exit(main())
