import pytest
from faults import all_files


@pytest.fixture
def refused(tilewave):
    def check(arguments, status, words, **options):
        before = all_files()
        result = tilewave(*arguments, status=status, **options)
        assert len(result.stderr.splitlines()) == 1, result.stderr
        assert result.stderr.startswith("tilewave: ")
        assert all(word in result.stderr for word in words), result.stderr
        assert result.stdout == ""
        assert all_files() == before

    return check
