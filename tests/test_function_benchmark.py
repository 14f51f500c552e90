"""The benchmark of functions leaves none out."""

from benchmarks.functions import cases
from hive_kernel.compute.functions import built_ins


def test_every_function_has_a_case():
    assert {function.name for function in built_ins().values()} - {case.name for case in cases()} == set()
