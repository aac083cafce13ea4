import numba

from llm_envs.compiled.jit import compiled


def test_plain_numba_and_compiled_functions_may_call_each_other():
    @compiled
    def half(number):
        return int(number / 2)

    @compiled
    def quarter(number):
        return half(half(number))

    @numba.njit
    def plain(number):
        return quarter(number) + half(number)

    @compiled
    def outer(number):
        return plain(number) + quarter(number)

    assert (plain(40), outer(40)) == (30, 40)
