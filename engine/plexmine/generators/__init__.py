"""Random graph models, and their fit to a real graph."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plexmine.generators.agm import agm as agm
    from plexmine.generators.chung_lu import chung_lu as chung_lu
    from plexmine.generators.compare_laws import compare_laws as compare_laws
    from plexmine.generators.erdos_renyi import erdos_renyi as erdos_renyi
    from plexmine.generators.forest_fire import forest_fire as forest_fire
    from plexmine.generators.kronecker import kronecker as kronecker
    from plexmine.generators.kronfit import kronfit as kronfit
    from plexmine.generators.mag import mag as mag
    from plexmine.generators.magfit import magfit as magfit
    from plexmine.generators.planted import planted as planted
    from plexmine.generators.preferential_attachment import preferential_attachment as preferential_attachment
    from plexmine.generators.rewiring_test import rewiring_test as rewiring_test
    from plexmine.generators.small_world import small_world as small_world
