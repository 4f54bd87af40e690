"""How far a described round can have got, going by the counts of its ends and tiles."""

from typing import NamedTuple

from chickensim.coaching.positions.description import Description
from chickensim.errors import InputError
from chickensim.rules import Rules


class Stage(NamedTuple):
    doubles: int  # on the table, besides the opening one
    toes_left: int

    @property
    def is_opening(self) -> bool:
        return self.toes_left > 0 == self.doubles

    def end_count(self, rules: Rules) -> int:
        return rules.arms + self.doubles * (rules.toes - 1) - self.toes_left

    def fewest_down(self, rules: Rules) -> int:
        """The doubles, with their arms and toes."""
        return 1 + rules.arms + self.doubles * (rules.toes + 1) - self.toes_left


def yard_after_deal(rules: Rules) -> int:
    return rules.tile_count - rules.players * rules.hand - (rules.opening == "set-aside")


def count_fits(facts: Description) -> bool:
    return any(stage.end_count(facts.rules) == len(facts.ends or ()) for stage in _stages_of_doubles(facts))


def possible_stages(facts: Description) -> list[Stage]:
    """Those with as many ends as were listed, and those with more if need be. Raises InputError if there is none."""
    rules, ends, stages = facts.rules, facts.ends or (), _stages_of_doubles(facts)
    plain = [tile for tile in facts.outside_hand if tile[0] != tile[1]]
    most_ends = sum(not ends or not {*tile}.isdisjoint(ends) for tile in plain)
    counts = [stage.end_count(rules) for stage in stages]
    if not counts:
        raise InputError("no double is left to open the round, since each is in the hand or is the foot.")
    stages = [stage for stage in stages if len(ends) <= stage.end_count(rules) <= most_ends]
    if not stages:
        cause = f"with arms = {rules.arms}, toes = {rules.toes} and these doubles, there are"
        if len(ends) > max(counts):
            raise InputError(f"{cause} at most {max(counts)} ends, not {len(ends)}.")
        least = min(count for count in counts if count >= len(ends))
        raise InputError(f"{cause} {least} ends or more, and too few tiles show these numbers. List every open end.")

    known_plain = len(facts.known_down.intersection(plain))
    fewest = {stage: max(stage.fewest_down(rules), 1 + stage.doubles + known_plain) for stage in stages}
    most = {stage: stage.fewest_down(rules) if stage.is_opening else 1 + stage.doubles + len(plain) for stage in stages}
    if not (stages := [stage for stage in stages if fewest[stage] <= most[stage]]):
        raise InputError("played holds more tiles than are down in this opening. Give the number of each end in ends.")
    held = len(facts.hand) + sum(facts.hand_sizes or [rules.players - 1])
    room, is_all = rules.tile_count - held - (facts.yard or 0), facts.hand_sizes and facts.yard is not None
    fitting = [stage for stage in stages if fewest[stage] <= room and not (is_all and room > most[stage])]
    if not fitting:
        is_crowded = room < min(map(fewest.__getitem__, stages))
        down = min(fewest[s] for s in stages) if is_crowded else max(most[s] for s in stages if most[s] < room)
        yard, (limit, other) = rules.tile_count - held - down, ("least", "most") if is_crowded else ("most", "least")
        told = f"with these ends, at {limit} {down} of the set's {rules.tile_count} tiles are on the table"
        hands = f"the hands hold {'' if facts.hand_sizes else 'at least '}{held}"
        result = f"So yard must be at {other} {yard}, not {facts.yard}." if yard >= 0 else f"That is {-yard} too many."
        raise InputError(f"{told}, and {hands}. {result}")
    exact = [stage for stage in fitting if stage.end_count(rules) == len(ends)]
    # A foot with few ends may be the opening, or a later one whose ends were not all listed.
    return fitting if facts.ends_are_uncounted or all(stage.is_opening for stage in exact) else exact


def _stages_of_doubles(facts: Description) -> list[Stage]:
    """Those that the foot allows, with the doubles that are known to be down and those that may be."""
    rules, foot = facts.rules, facts.foot
    opening = Stage(0, rules.arms - len(facts.ends or ()))
    known, most = (sum(high == low for high, low in tiles) - 1 for tiles in (facts.known_down, facts.outside_hand))
    if foot is None and facts.ends:
        return [Stage(doubles, 0) for doubles in range(max(known, 0), most + 1)]
    if foot is None or foot == facts.double:
        return [opening] * (most >= 0)
    owed = range(1, rules.toes + 1)
    stages = [Stage(doubles, toes_left) for doubles in range(max(known, 1), most + 1) for toes_left in owed]
    is_early = len(facts.hand) + opening.fewest_down(rules) >= rules.hand or (facts.toes_left or 0) > rules.toes
    stages += [opening] * (facts.double is None and opening.is_opening and is_early)
    return [stage for stage in stages if facts.toes_left in (None, stage.toes_left)]
