# For type checkers in an editable install, which cannot see that `bots/` is imported as `chickensim.bots`.
# Python never reads this file, and the wheel, which holds the real folder, leaves it out.

from bots import _dense as _dense
from bots import _observation as _observation
from bots import blocker as blocker
from bots import champion as champion
from bots import double_guard as double_guard
from bots import doubles_first as doubles_first
from bots import heaviest as heaviest
from bots import kitchen_table as kitchen_table
from bots import long_suit as long_suit
from bots import random_move as random_move
from bots import tuned as tuned
from bots import variety as variety
