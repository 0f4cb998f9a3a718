import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file, exactly as given, and return its path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
