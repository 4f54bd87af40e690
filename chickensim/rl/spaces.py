"""The Gymnasium spaces that both environments declare for one seat."""

from typing import Any

import numpy as np
from gymnasium import spaces

from chickensim.rl.encoding import Encoding


def observation_space(encoding: Encoding) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(np.zeros_like(encoding.most), encoding.most, dtype=np.float32),
        action_mask=spaces.Box(0, 1, (encoding.action_count,), np.int8),
    )


def action_space(encoding: Encoding) -> spaces.Discrete:
    return _Actions(encoding.action_count)


class _Actions(spaces.Discrete):
    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        """The draw that Gymnasium makes, whose checks of a sound mask take longer than a step."""
        if probability is None and type(mask) is np.ndarray and mask.dtype == np.int8 and mask.shape == (self.n,):
            (legal,) = mask.nonzero()
            if 0 < len(legal) == mask.tobytes().count(1):
                return legal[self.np_random.integers(len(legal))]
        return super().sample(mask, probability)
