"""Searches for descriptions: communities, subgroups, models and trails."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plexmine.patterns.comodo import comodo as comodo
    from plexmine.patterns.edge_records import edge_records as edge_records
    from plexmine.patterns.exceptional_models import exceptional_models as exceptional_models
    from plexmine.patterns.explaining.explain_communities import explain_communities as explain_communities
    from plexmine.patterns.subgroup.subgroup_counts import subgroup_counts as subgroup_counts
    from plexmine.patterns.subgroups import subgroups as subgroups
    from plexmine.patterns.trails.compare_hypotheses import compare_hypotheses as compare_hypotheses
    from plexmine.patterns.trails.exceptional_trails import exceptional_trails as exceptional_trails
    from plexmine.patterns.trails.qap import qap as qap
    from plexmine.patterns.trails.transition_matrix import transition_matrix as transition_matrix
