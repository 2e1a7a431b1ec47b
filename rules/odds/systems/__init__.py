"""Each system's odds, by command. A check that is not listed is rehearsed."""

from collections.abc import Mapping

from rules.odds.forecast import Estimator
from rules.odds.systems import awe, duello, heroic, rollunder, torwelten

ESTIMATORS: Mapping[str, Mapping[str, Estimator]] = {
    "awe": awe.ESTIMATORS,
    "duello": duello.ESTIMATORS,
    "heroic": heroic.ESTIMATORS,
    "rollunder": rollunder.ESTIMATORS,
    "torwelten": torwelten.ESTIMATORS,
}
