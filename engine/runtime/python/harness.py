"""Stands where the test file will, so that the probe's tests get the fixtures that a test there would."""


def test_probe() -> None:
    """Never runs: the probe makes its own tests beside this one."""
