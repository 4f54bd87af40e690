"""`position`, which is made in the layer below, where `advise` needs it too."""

from chickensim.coaching.position import position as position
