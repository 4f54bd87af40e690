"""PCG64, the bit generator of `np.random.default_rng`, and the way in which NumPy seeds it from an integer."""

from chickensim.compiler.runtime.primitives import multiply_high, wrapping

_MULTIPLIER_HIGH, _MULTIPLIER_LOW = 2549297995355413924, 4865540595714422341
_HALF = 2**32 - 1
_SIGN = -(2**63)
_POOL = 4


class Pcg:
    """Each 128-bit number is two signed words."""

    def __init__(self, seed: int) -> None:
        first, second, third, fourth = _spread(seed)
        self.step_high = wrapping("shl", third, 1) | wrapping("lshr", fourth, 63)
        self.step_low = wrapping("shl", fourth, 1) | 1
        self.high, self.low = _sum(self.step_high, self.step_low, first, second)
        self.has_half = self.half = 0
        self.word()

    def word(self) -> int:
        crossed = wrapping(
            "add", wrapping("mul", self.high, _MULTIPLIER_LOW), wrapping("mul", self.low, _MULTIPLIER_HIGH)
        )
        high = wrapping("add", multiply_high(self.low, _MULTIPLIER_LOW), crossed)
        self.high, self.low = _sum(high, wrapping("mul", self.low, _MULTIPLIER_LOW), self.step_high, self.step_low)
        folded, turn = self.high ^ self.low, wrapping("lshr", self.high, 58)
        return wrapping("lshr", folded, turn) | wrapping("shl", folded, -turn & 63)

    def half_word(self) -> int:
        self.has_half ^= 1
        if not self.has_half:
            return self.half
        word = self.word()
        self.half = wrapping("lshr", word, 32)
        return word & _HALF

    def fraction(self) -> float:
        return wrapping("lshr", self.word(), 11) * 2.0**-53

    def below(self, count: int) -> int:
        """Lemire's way, for a count of less than 2**32."""
        if count == 1:
            return 0
        scaled = wrapping("mul", self.half_word(), count)
        while scaled & _HALF < count and scaled & _HALF < (_HALF + 1) % count:
            scaled = wrapping("mul", self.half_word(), count)
        return wrapping("lshr", scaled, 32)


def _sum(high: int, low: int, other_high: int, other_low: int) -> tuple[int, int]:
    total = wrapping("add", low, other_low)
    return wrapping("add", wrapping("add", high, other_high), int(total ^ _SIGN < low ^ _SIGN)), total


def _hashed(value: int, key: int, factor: int) -> tuple[int, int]:
    """A half word, and the next key."""
    later = wrapping("mul", key, factor) & _HALF
    value = wrapping("mul", value ^ key, later) & _HALF
    return value ^ value >> 16, later


def _spread(seed: int) -> list[int]:
    """The four words that a `SeedSequence` makes."""
    pool, key = [seed & _HALF, seed >> 32, 0, 0], 0x43B0D7E5
    for index in range(_POOL):
        pool[index], key = _hashed(pool[index], key, 0x931E8875)
    for source in range(_POOL):
        for target in range(_POOL):
            if source != target:
                value, key = _hashed(pool[source], key, 0x931E8875)
                value = wrapping("add", wrapping("mul", pool[target], 0xCA01F9DD), wrapping("mul", value, -0x4973F715))
                pool[target] = value & _HALF ^ (value & _HALF) >> 16
    words, key = [], 0x8B51F9DD
    for index in range(0, 2 * _POOL, 2):
        low, key = _hashed(pool[index % _POOL], key, 0x58F38DED)
        high, key = _hashed(pool[index % _POOL + 1], key, 0x58F38DED)
        words.append(wrapping("shl", high, 32) | low)
    return words
