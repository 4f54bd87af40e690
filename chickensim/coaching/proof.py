"""Measures an amendment on fresh deals, and drops each tip that does not prove itself."""

from dataclasses import dataclass

from chickensim.coaching.amendment import Amendment
from chickensim.coaching.estimates import Estimate, estimate_of, is_surely_positive
from chickensim.coaching.tips import Tip
from chickensim.coaching.tryouts import Tryouts


@dataclass(frozen=True)
class Proof:
    amendment: Amendment  # the tip that adds most first
    together: Estimate
    added: dict[Tip, Estimate]  # what each tip adds to all the others
    alone: dict[Tip, Estimate]


def without(amendment: Amendment, left_out: Tip) -> Amendment:
    return {tip: weight for tip, weight in amendment.items() if tip != left_out}


def prove(tryouts: Tryouts, amendment: Amendment, rounds: float, fewest_deals: int) -> Proof | None:
    """After a tip is dropped the rest are measured anew, so that no figure comes from deals that chose it."""
    # Every claim that could come to be tested: each tip and the whole, with one tip fewer each time.
    claims = sum(count + (count > 1) for count in range(1, len(amendment) + 1))
    tryouts.expect(rounds)
    while amendment:
        tryouts.settle_on(amendment)
        singles = {tip: {tip: weight} for tip, weight in amendment.items()}
        wanted = [{}, amendment, *singles.values(), *(without(amendment, tip) for tip in amendment)]
        versions = [each for place, each in enumerate(wanted) if each not in wanted[:place]]
        margins = tryouts.margins(versions, max(tryouts.deals_for(rounds, len(versions)), fewest_deals)).T
        gains = margins - margins[0]
        together = gains[1]
        added = {tip: together - gains[versions.index(without(amendment, tip))] for tip in amendment}
        ranked = sorted(amendment, key=lambda tip: -added[tip].mean())
        unproven = [tip for tip in ranked if not is_surely_positive(added[tip], claims)]
        if not unproven and is_surely_positive(together, claims):
            return Proof(
                {tip: amendment[tip] for tip in ranked},
                estimate_of(together),
                {tip: estimate_of(added[tip]) for tip in ranked},
                {tip: estimate_of(gains[versions.index(singles[tip])]) for tip in ranked},
            )
        amendment = without(amendment, (unproven or ranked)[-1])
    return None
