import pytest

from exapt_envs.compiled import entry, kernel, routine, uncounted


@pytest.mark.parametrize("decorator", [kernel, routine, uncounted])
def test_an_inner_function_can_be_called_from_python_after_compiled_code_has_used_it(decorator):
    @decorator
    def scaled(value, factor=2):
        return value * factor

    @entry
    def outer(value):
        return scaled(value) + 1

    assert (outer(3), scaled(3), scaled(3, factor=0.5)) == (7, 6, 1.5)
