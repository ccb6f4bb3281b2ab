"""No traceback, warning of numpy's or NaN, whatever the network."""

import pytest

from tests.contract.running import ANALYSES, rows_or_a_reason
from tests.stress.extremes import EXTREMES, extreme_network

pytestmark = [pytest.mark.stress, pytest.mark.filterwarnings("error")]


@pytest.mark.parametrize("kind", EXTREMES)
@pytest.mark.parametrize("name", ANALYSES)
def test_an_extreme_network_gives_rows_or_a_reason(name, kind):
    rows_or_a_reason(name, extreme_network(kind))
