from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from pcagrade.plain import Opaque, Record, Rng
from pcagrade.sandbox import split_statements, wire
from pcagrade.sandbox.convert import to_plain

BUDGET = 1 << 20
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

keys = st.none() | st.booleans() | st.integers() | st.text(max_size=5)
dtypes = st.sampled_from(["?", "i1", "u2", "i8", "f2", "f4", "f8", "c16"])
leaves = st.one_of(
    keys,
    st.just(...),
    st.floats(),
    st.complex_numbers(),
    st.fractions(max_denominator=10**9),
    st.sets(keys, max_size=1),
    arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=3)),
)
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(keys, inner),
    max_leaves=8,
)


def decode(data, budget=BUDGET):
    return wire.Decoder(data, budget).value()


def compound(tag, *items):
    return tag + wire.encode(items)[1:]


@seeded
@given(values)
def test_plain_data_survives_the_trip(value):
    assert repr(decode(wire.encode(to_plain(value, BUDGET)))) == repr(value)


@seeded
@given(values, st.integers(0, 3000))
def test_what_the_child_may_send_the_grader_accepts(value, budget):
    try:
        data = wire.encode(to_plain(value, budget))
    except wire.TooLarge:
        return
    assert wire.encode(decode(data, budget)) == data


@seeded
@given(values, st.data())
def test_damaged_bytes_give_plain_data_or_a_wire_error(value, data):
    damaged = bytearray(wire.encode(value))
    damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    with suppress(wire.WireError):
        decoded = decode(bytes(damaged))
        assert wire.encode(decode(wire.encode(decoded))) == wire.encode(decoded)


@seeded
@given(values, st.data())
def test_a_cut_value_is_refused(value, data):
    whole = wire.encode(value)
    with pytest.raises(wire.WireError):
        decode(whole[: data.draw(st.integers(0, len(whole) - 1))])


def array(dtype, shape, entries):
    head = bytes([dtype, len(shape)]) + b"".join(size.to_bytes(8, "little") for size in shape)
    return b"A" + wire.encode(head + entries)[1:]


BOOLEAN, FLOAT = (wire.encode(np.zeros(1, dtype))[5] for dtype in (bool, float))
REFUSED = {
    "unknown dtype": array(99, (1,), bytes(8)),
    "too many dimensions": array(FLOAT, (1,) * 33, bytes(8)),
    "wrong size": array(FLOAT, (2,), bytes(8)),
    "inferred size": array(FLOAT, (2**64 - 1,), bytes(8)),
    "vast empty array": array(FLOAT, (2**40, 0), b""),
    "deep": b"L\x01\0\0\0" * 5000 + wire.encode(None),
    "long claim": b"L\xff\xff\xff\xff",
    "many small items": wire.encode([[]] * 50_000),
    "many keys": wire.encode(set(range(1001))),
    "unhashable key": compound(b"S", []),
    "huge integer": wire.encode(10**400),
    "zero denominator": compound(b"Q", 1, 0),
    "escape in a type name": wire.encode(Opaque("\x1b[2J")),
    "record": wire.encode(Record(a=1)),
    "generator": wire.encode(Rng(1)),
    "bytes": wire.encode([b"a"]),
    "bare bytes": wire.encode(b"a"),
    "trailing bytes": wire.encode(1) + b"\0",
}


@pytest.mark.parametrize("data", REFUSED.values(), ids=REFUSED)
def test_hostile_values_are_refused(data):
    with pytest.raises(wire.WireError):
        decode(data)


def test_booleans_are_zero_or_one():
    assert decode(array(BOOLEAN, (2,), b"\x00\x07")).view(np.uint8).tolist() == [0, 1]


@seeded
@given(st.text("ab =:()[]'\"\\#%@\n\n\t\f", max_size=40))
def test_splitting_loses_no_code(source):
    def code(text):
        return [line.strip() for line in text.split("\n") if line.strip()[:1] not in ("", "#")]

    assert [line for _, text in split_statements(source) for line in code(text)] == code(source)
