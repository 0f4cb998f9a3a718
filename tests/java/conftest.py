import os
from pathlib import Path

import pytest

from tests.java.toolkit import WEKA_JAR, Java, build, find_jdk, run


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The folder with the package's zip and the driver's jar."""
    if find_jdk() is None:
        pytest.skip("javac is not here; the Weka package needs a JDK")
    folder = tmp_path_factory.mktemp("built here")
    outcome = build("-o", folder)
    assert (outcome.code, outcome.err) == (0, "")
    return folder


@pytest.fixture(scope="session")
def java(built, tmp_path_factory):
    """Java with the cascade, the driver and Probe on its class path, and no package installed."""
    driver, classes = built / "driver.jar", tmp_path_factory.mktemp("classes")
    class_path = os.pathsep.join([str(WEKA_JAR), str(driver)])
    source = Path(__file__).with_name("Probe.java")
    javac = (find_jdk() / "javac", "-J-XX:TieredStopAtLevel=1", "-proc:none")
    outcome = run(*javac, "-cp", class_path, "-d", classes, source)
    assert outcome.code == 0, outcome.err
    return Java(tmp_path_factory.mktemp("wekafiles"), driver, classes)
