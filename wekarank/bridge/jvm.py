"""The one JVM of this process. It starts on first use and never stops, as it could not restart."""

import functools
import os
import sys
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wekarank.bridge import launch
from wekarank.bridge.launch import JavaSettings, sharing_flags
from wekarank.bridge.runtime import HOW_TO_GET_JAVA, find_runtime
from wekarank.support import process
from wekarank.support.errors import JavaError
from wekarank.support.files import PathLike
from wekarank.support.process import spare_the_collector

_LEAST_GARBAGE = 16 * 2**20
_STOPPED = "the JVM was stopped and cannot start again. Leave out jvm.stop(), or call it last."


@dataclass
class _State:
    ready: bool = False
    forked: bool = False
    process_is_ours: bool = False


_state = _State()
_lock = threading.Lock()
_wrapping = threading.Lock()


def configure_java(
    *,
    heap: str | None = None,
    weka_jar: PathLike | None = None,
    jars: Iterable[PathLike] | None = None,
    packages: bool | None = None,
    stock_weka: bool | None = None,
) -> None:
    """Say how the JVM is to start. Call it before anything that uses Weka.

    Parameters
    ----------
    heap
        The largest heap, such as ``"4g"``. Java's default is a quarter of the memory.
    weka_jar
        Another ``weka.jar`` in place of the bundled one.
    jars
        More jars for the class path.
    packages
        Whether to load the packages installed by Weka's package manager.
    stock_weka
        Whether to do without the fast parts of Weka's learners. The results are the same.
        Unlike the rest, this may change while the JVM runs.

    Returns
    -------
    None
        A setting that is left out stays as it was.

    Raises
    ------
    InputError
        If ``heap`` is no size, or a jar cannot be read.
    JavaError
        If the JVM is already running with other settings.
    """
    jars = [jars] if isinstance(jars, str | os.PathLike) else jars
    given: dict[str, Any] = {
        "heap": None if heap is None else str(heap),
        "weka_jar": None if weka_jar is None else str(Path(weka_jar).absolute()),
        "jars": None if jars is None else tuple(str(Path(jar).absolute()) for jar in jars),
        "packages": packages,
        "stock_weka": stock_weka,
    }
    before = JavaSettings.from_environment()
    settings = replace(before, **{key: value for key, value in given.items() if value is not None})
    if settings == before:
        return
    settings.check()
    if is_running() and replace(settings, stock_weka=before.stock_weka) != before:
        raise JavaError(
            "the JVM is already running, and its settings cannot change. "
            "Call configure_java before anything that uses Weka."
        )
    settings.export()


def claim_process() -> None:
    """For the command line, which may change what a library must leave to its caller."""
    _state.process_is_ours = True


def skip_shutdown() -> None:
    """Leave the JVM running at exit. Only for a process that will not finalise Python beside it."""
    if is_running():
        import jpype.config

        jpype.config.onexit = False


def is_running() -> bool:
    return "jpype" in sys.modules and bool(sys.modules["jpype"].isJVMStarted())


def start() -> None:
    """Make sure that Weka can be used here, in our JVM or in one that the user started."""
    if _state.forked:
        raise JavaError(
            "this process was forked from one that runs Java, and Java does not survive a fork. "
            "Use multiprocessing.get_context('spawn'), joblib's default backend, or threads."
        )
    if _state.ready:
        if not is_running():
            raise JavaError(_STOPPED)
        return
    with _lock:
        if not _state.ready:
            _prepare(JavaSettings.from_environment())
            _state.ready = True


def java_class(name: str) -> Any:
    start()
    return _load_class(name)


def class_name(instance: Any) -> str:
    return str(instance.getClass().getName())


def is_a(instance: Any, name: str) -> bool:
    """``name`` is that of a class or an interface below ``weka``."""
    return isinstance(instance, java_class(f"weka.{name}"))


def private_field(owner: str, name: str) -> Any:
    """A field of a class below ``weka`` that has no getter, with ``get`` and ``set``."""
    field = java_class(f"weka.{owner}").class_.getDeclaredField(name)
    field.setAccessible(True)
    return field


def simple_name(instance: Any) -> str:
    return str(instance.getClass().getSimpleName())


def versions() -> dict[str, str]:
    return {
        "weka": str(java_class("weka.core.Version").VERSION),
        "java": str(java_class("java.lang.System").getProperty("java.version")),
    }


def java_runtime() -> Any:
    return java_class("java.lang.Runtime").getRuntime()


@functools.cache
def max_heap_bytes() -> int:
    return int(java_runtime().maxMemory())


def heap_is_over(share: float) -> bool:
    """Whether live objects fill more than this share of the largest heap."""
    runtime = java_runtime()
    if _used_bytes(runtime) <= share * runtime.maxMemory():
        return False
    # Most of what fills the heap may be garbage, which must not count.
    runtime.gc()
    return bool(_used_bytes(runtime) > share * runtime.maxMemory())


class Sweeper:
    """Keeps Java's memory level through a long job that leaves much garbage and keeps little.

    Left alone, Java takes hundreds of megabytes of fresh memory before it reuses any.
    """

    def __init__(self) -> None:
        self._live = 0

    def sweep(self) -> None:
        """Collect, once there is enough garbage to be worth a pass over the live objects."""
        if not is_running():
            return
        runtime = java_runtime()
        if _used_bytes(runtime) - self._live > max(_LEAST_GARBAGE, self._live // 2):
            runtime.gc()
            self._live = _used_bytes(runtime)


def _used_bytes(runtime: Any) -> int:
    return int(runtime.totalMemory() - runtime.freeMemory())


@functools.cache
def _load_class(name: str) -> Any:
    """With the classes that its constructors take, which JPype would otherwise wrap on first use.

    JPype crashes if one thread matches an overload against a class that another is still wrapping.
    """
    wrap = sys.modules["jpype"].JClass
    with _wrapping:
        found = wrap(name)
        if name.startswith("weka.core."):
            for constructor in found.class_.getConstructors():
                for parameter in constructor.getParameterTypes():
                    wrap(parameter)
    return found


def _prepare(settings: JavaSettings) -> None:
    import jpype

    settings.check()
    if not launch.PARTS_JAR.is_file():
        raise JavaError(f"{launch.PARTS_JAR} is missing. Install wekarank again.")
    if jpype.isJVMStarted():
        _add_missing_jars(jpype, settings)
    else:
        _launch(jpype, settings)
    _check_working_folder(jpype)
    # With this set, pww3's wrappers work in the same JVM, and its own start() does nothing.
    launch.pww3_jvm().started = True
    if _state.process_is_ours:
        # Whatever learners print must stay out of the results.
        system = jpype.JClass("java.lang.System")
        system.setOut(system.err)
        spare_the_collector()
    if settings.packages:
        launch.pww3_jvm().with_package_support = True
        jpype.JClass("weka.core.WekaPackageManager").loadPackages(False, False, False)


def _launch(jpype: Any, settings: JavaSettings) -> None:
    runtime = find_runtime()
    flags, jars = launch.flags(settings, runtime), launch.class_path(settings)
    whole_path = [*jars, str(Path(jpype.__file__).resolve().parents[1] / "org.jpype.jar")]
    # JPype turns sharing off for a class path that is not ASCII.
    if not settings.jars and "".join(whole_path).isascii():
        flags += sharing_flags(runtime, whole_path, flags, launch.cache_folder())
    try:
        with process.environment(**launch.locale_variables()):
            jpype.startJVM(
                *flags,
                jvmpath=str(runtime.library),
                classpath=jars,
                convertStrings=True,
                interrupt=False,
            )
    except (OSError, RuntimeError) as error:
        if "restart" in str(error):
            raise JavaError(_STOPPED) from error
        raise JavaError(
            f"Java ({runtime.library}) did not start: {error}. {HOW_TO_GET_JAVA}"
        ) from error
    # As a flag, a name that is not ASCII would be garbled on Windows.
    jpype.JClass("java.lang.System").setProperty("WEKA_HOME", str(launch.weka_home()))
    if threading.current_thread() is not threading.main_thread():
        # At exit Java waits for the thread that started it, unless that comes back as a daemon.
        jpype.JClass("java.lang.Thread").detach()


def _check_working_folder(jpype: Any) -> None:
    """Weka cannot even load its settings in a folder that Java has no name for."""
    folder = str(jpype.JClass("java.lang.System").getProperty("user.dir"))
    try:
        if not folder.isascii():
            jpype.JClass("java.io.File")(folder).toPath()
    except jpype.JException as error:
        raise JavaError(
            "Java cannot read the working folder's name in this locale. Set LC_ALL to a UTF-8 "
            "locale that is installed (locale -a lists them), or work in another folder."
        ) from error


def _add_missing_jars(jpype: Any, settings: JavaSettings) -> None:
    try:
        jpype.JClass("weka.core.Instances")
        missing = [str(launch.PARTS_JAR), *settings.jars]
    except TypeError:
        missing = launch.class_path(settings)
    for jar in missing:
        jpype.addClassPath(jar)


def _notice_fork() -> None:
    _state.forked = is_running()
    skip_shutdown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_notice_fork)
