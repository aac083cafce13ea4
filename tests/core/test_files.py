import pytest

from llm_envs import UsageError
from llm_envs.core.files import read_toml


@pytest.mark.parametrize(
    ("content", "cause"),
    [("a." * 1000 + "a = 1", "nested more than 32"), ("games = " + "9" * 5000, "out of range")],
    ids=["deep key", "long number"],
)
def test_any_toml_file_past_a_limit_is_refused(tmp_path, content, cause):
    (tmp_path / "a.toml").write_text(content)
    with pytest.raises(UsageError, match=cause):
        read_toml(tmp_path / "a.toml")
