"""The databases that run exported queries. A server is the test's own, on a Unix socket."""

import getpass
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd
import pytest

TABLE = 'my "rows`; --'
TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP"}


@dataclass
class Database:
    name: str
    dialect: str | None
    connection: object
    errors: type[Exception]

    @property
    def is_mysql(self):
        return self.dialect == "mysql"

    def quoted(self, name):
        mark = "`" if self.is_mysql else '"'
        return mark + name.replace(mark, 2 * mark) + mark

    def run(self, query):
        """Give the result as a frame. Of columns with one name, it has the first."""
        cursor = self.connection if self.name.startswith("duckdb") else self.connection.cursor()
        cursor.execute(query)
        if not cursor.description:
            return None
        frame = pd.DataFrame(list(cursor.fetchall()), columns=[c[0] for c in cursor.description])
        return frame.loc[:, ~frame.columns.duplicated()]

    def load(self, frame, types=None):
        """Store the frame as TABLE, with its rows numbered in the column `row`."""
        frame = frame.assign(row=range(len(frame)))
        kinds = {name: TYPES.get(frame[name].dtype.kind, "TEXT") for name in frame} | (types or {})
        if self.is_mysql:  # its TIMESTAMP ends in 2038
            kinds = {n: kind.replace("TIMESTAMP", "DATETIME(6)") for n, kind in kinds.items()}
        columns = ", ".join(f"{self.quoted(name)} {kind}" for name, kind in kinds.items())
        self.run(f"DROP TABLE IF EXISTS {self.quoted(TABLE)}")
        self.run(f"CREATE TABLE {self.quoted(TABLE)} ({columns})")
        mark = "?" if self.name.startswith(("sqlite", "duckdb")) else "%s"
        rows = [list(map(_plain, row)) for row in frame.astype(object).to_numpy().tolist()]
        places = ", ".join([f"({', '.join([mark] * frame.shape[1])})"] * len(rows))
        insert = f"INSERT INTO {self.quoted(TABLE)} VALUES {places}"
        self.connection.cursor().execute(insert, [cell for row in rows for cell in row])

    def scored(self, query):
        return self.run(query).sort_values("row", ignore_index=True)


def _plain(cell):
    if pd.isna(cell):
        return None
    return str(cell) if isinstance(cell, pd.Timestamp) else cell


@contextmanager
def sqlite(dialect):
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Database("sqlite", dialect, connection, sqlite3.Error)


@contextmanager
def duck(dialect):
    with duckdb.connect(config={"threads": 1}) as connection:
        yield Database("duckdb", dialect, connection, duckdb.Error)


@contextmanager
def postgresql():
    psycopg = pytest.importorskip("psycopg")
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    if not any(found):
        pytest.skip("needs PostgreSQL")
    initdb = Path(next(filter(None, found)))
    user = "nobody" if os.geteuid() == 0 else None  # it will not run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        data = f"{folder}/data"
        create = [initdb, data, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(create, user=user, cwd=folder, check=True, capture_output=True)
        serve = [initdb.with_name("postgres"), "-D", data, "-k", folder, "-h", "", "-F"]

        def connect():
            return psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True)

        with _served(serve, connect, psycopg.OperationalError, folder, user) as connection:
            yield Database("postgresql", "postgresql", connection, psycopg.Error)


@contextmanager
def mysql(maker):
    """`maker` is MariaDB or MySQL. Both may call their server mysqld."""
    pymysql = pytest.importorskip("pymysql")
    folders = [*os.get_exec_path(), "/usr/sbin"]
    found = [path for folder in folders for path in Path(folder).glob("mysqld")]
    versions = {path: subprocess.check_output([path, "--version"], text=True) for path in found}
    servers = [path for path in found if ("MariaDB" in versions[path]) == (maker == "MariaDB")]
    if not servers:
        pytest.skip(f"needs {maker}")
    with tempfile.TemporaryDirectory() as folder:
        server = [servers[0], "--no-defaults", f"--datadir={folder}/data"]
        server += [f"--user={getpass.getuser()}", f"--socket={folder}/socket", "--skip-networking"]
        if maker == "MySQL":
            server.append("--mysqlx=OFF")
            subprocess.run([*server, "--initialize-insecure"], check=True, capture_output=True)
        else:
            Path(folder, "data").mkdir()
            server.append("--skip-grant-tables")

        def connect():
            return pymysql.connect(unix_socket=f"{folder}/socket", user="root", autocommit=True)

        with _served(server, connect, pymysql.OperationalError, folder) as connection:
            database = Database(maker.lower(), "mysql", connection, pymysql.Error)
            database.run("CREATE DATABASE test COLLATE utf8mb4_general_ci")  # a = A = á
            database.run("USE test")
            yield database


@contextmanager
def _served(command, connect, not_ready, folder, user=None):
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(command, user=user, cwd=folder, stdout=log, stderr=log)
        try:
            for _ in range(600):
                try:
                    connection = connect()
                    break
                except not_ready:
                    if server.poll() is not None:
                        log.seek(0)
                        pytest.fail(log.read().decode())
                    time.sleep(0.1)
            with closing(connection):
                yield connection
        finally:
            server.terminate()
            server.wait()


DATABASES = {
    "sqlite": lambda: sqlite(None),
    "duckdb": lambda: duck(None),
    "sqlite-dialect": lambda: sqlite("sqlite"),
    "duckdb-dialect": lambda: duck("duckdb"),
    "postgresql": postgresql,
    "mariadb": lambda: mysql("MariaDB"),
    "mysql": lambda: mysql("MySQL"),
}
