"""Starting Spark for the command line, with clear errors where it cannot start."""

import os
import shutil
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from plexmine.errors import PlexmineError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_JAVA = "Spark needs Java 17 or later"


def require_pyspark() -> None:
    if find_spec("pyspark") is None:
        raise PlexmineError("Spark is an extra. Install it from plexmine's folder with: pip install '.[spark]'")


@contextmanager
def started(master: str, settings: Mapping[str, str] | None = None) -> Iterator["SparkSession"]:
    """A new session without a web page. With a local master, it listens only on the loopback address."""
    require_pyspark()
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(home, "bin") if home else None):
        cause = f"JAVA_HOME ({home}) holds none" if home else "there is no java on the PATH"
        raise PlexmineError(f"{_JAVA}, and {cause}. Install it, or set JAVA_HOME.")
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # our rows travel as Arrow
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    with suppress(PySparkException):  # which says that there is none
        SparkSession.active()
        raise PlexmineError("A SparkSession is running, and a process has only one. Give that to open_spark.")
    options = {"spark.ui.enabled": "false", "spark.log.level": "OFF"}
    options["spark.ui.showConsoleProgress"] = str(sys.stderr.isatty()).lower()
    with TemporaryDirectory(prefix="plexmine-spark-") as warehouse:
        if master.startswith("local"):
            os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
            options |= dict.fromkeys(["spark.driver.host", "spark.driver.bindAddress"], "127.0.0.1")
            options["spark.sql.warehouse.dir"] = warehouse
        builder = SparkSession.builder.appName("plexmine").master(master).config(map={**options, **(settings or {})})
        try:
            session = builder.getOrCreate()
        except Py4JJavaError as error:
            raise PlexmineError(
                f"Spark did not start: {error.java_exception.getMessage()}. A master looks like local[4] or "
                "spark://HOST:7077."
            ) from error
        except PySparkException as error:
            raise PlexmineError(f"Spark did not start: {str(error).splitlines()[0]} {_JAVA}.") from error
        try:
            yield session
        finally:
            session.stop()
