from contextlib import closing
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy.optimize import approx_fprime, minimize

import plexmine as pm
from plexmine.prediction.rules import link_rules as module
from plexmine.prediction.rules.candidates import choose_pairs
from plexmine.prediction.rules.energy import field_of
from plexmine.prediction.rules.facts import facts_of, read_traits
from plexmine.prediction.rules.grounding import Grounder
from plexmine.prediction.rules.learning import Loss
from plexmine.prediction.rules.syntax import read_rules
from tests.support.graphs import from_networkx, graph_of

LAYERED = ("source", "target", "layer", "weight")
RULES = """
    3: same office and advice implies friend  # the example of the manual
    2: friend(A, C) & friend(C, B) -> friend(A, B)
    1.5: friend(B, A) implies friend(A, B)
    0.7: known friend(A, C) and advice(C, B) and not advice(B, A) implies friend
    4: similar age and age(B) >= 40 implies friend
    0.4: not same office implies not friend
    0.6: friend(A, C) and friend(B, C) and skills(C) has sql implies not friend(A, B)
    0.3: same office(A, C) and not friend(C, B) implies friend(A, B); 0.9: same skills implies friend
    0.5: not friend
"""


def office(seed, directed, soft):
    random, links = np.random.default_rng(seed), {}
    for layer in ("friend", "advice"):
        for pair in (permutations if directed else combinations)(range(7), 2):
            if random.random() < 0.3:
                links[*pair, layer] = random.uniform(0.3, 1) if soft else 1.0
    nodes = {
        "node": list(range(7)),
        "office": [None, *random.choice(["x", "y"], 6).tolist()],
        "age": [*random.integers(20, 60, 6).tolist(), None],
        "skills": [["go", "sql", "ml"][: 1 + node % 3][node % 2 :] or ["ml"] for node in range(7)],
    }
    rows = [(*key, truth) for key, truth in links.items()]
    graph = graph_of(rows, nodes, columns=LAYERED, directed=directed)
    return graph, links | ({} if directed else {(b, a, layer): v for (a, b, layer), v in links.items()}), nodes


def brute_force(links, nodes, directed):
    """Every substitution written out, and the energy handed to a general optimiser."""
    pairs = [
        pair for pair in (permutations if directed else combinations)(range(7), 2) if (*pair, "friend") not in links
    ]
    unit, spread = np.eye(len(pairs) + 1), np.std(nodes["age"][:6])
    one, rows, weights = unit[-1], [], []

    def truth(atom, ends):
        if atom.kind == "link" and atom.name == "friend" and (*ends, "friend") not in links:
            return unit[pairs.index(ends if directed else tuple(sorted(ends)))]
        if atom.kind in ("link", "known"):
            return links.get((*ends, atom.name), 0) * one
        values = [nodes[atom.name][end] for end in ends]
        if None in values:
            return np.nan * one
        if atom.kind == "same" and atom.name == "skills":
            return len(set(values[0]) & set(values[1])) / min(map(len, values)) * one
        tests = {
            "same": lambda a, b: a == b,
            "similar": lambda a, b: max(1 - abs(a - b) / spread, 0),
            ">=": lambda a: a >= int(atom.value),
            "has": lambda a: atom.value in a,
        }
        return tests[atom.kind](*values) * one

    for rule in read_rules(RULES):
        for chosen in permutations(range(7), len(rule.variables)):
            node = dict(zip(rule.variables, chosen, strict=True))
            atoms = (*rule.body, rule.head)
            values = [truth(atom, tuple(map(node.get, atom.variables))) for atom in atoms]
            *body, head = (one - value if atom.negated else value for atom, value in zip(atoms, values, strict=True))
            row = sum(body) - (len(body) - 1) * one - head
            if not np.isnan(row).any() and row[:-1].any():
                rows.append(row)
                weights.append(rule.weight)
    rows, weights = np.array(rows), np.array(weights)

    def energy(truths):
        distances = np.maximum(rows @ np.r_[truths, 1], 0)
        return weights @ distances**2, 2 * (weights * distances) @ rows[:, :-1]

    options = {"ftol": 1e-15, "gtol": 1e-10}
    return pairs, minimize(energy, np.zeros(len(pairs)), jac=True, bounds=[(0, 1)] * len(pairs), options=options)


@pytest.mark.parametrize(
    ("seed", "directed", "soft"), [(0, True, False), (1, False, False), (2, True, True), (3, False, True)]
)
def test_inference_equals_a_general_optimiser_on_all_groundings(seed, directed, soft):
    graph, links, nodes = office(seed, directed, soft)
    pairs, best = brute_force(links, nodes, directed)
    asked = pl.DataFrame(pairs, ["source", "target"], orient="row")
    result = pm.link_rules(graph, rules=RULES, pairs=asked, soft_links=soft)
    assert best.x.max() > 0.5, "the groundings that are put off must come into play"
    assert result.table["score"].to_numpy() == pytest.approx(best.x, abs=1e-5)
    assert result.summary["energy"] == pytest.approx(best.fun)


def test_the_gradient_of_learning_equals_finite_differences():
    rules = read_rules("advice -> friend; friend(A,C) & friend(C,B) -> friend; friend(B,A) -> friend; not friend")
    facts = facts_of(office(0, True, False)[0].pinned(), "friend", directed=True, soft_links=False)
    with closing(Grounder({}, facts)) as grounder:
        size = len(choose_pairs(grounder, rules, 1000))
        loss = Loss(field_of([grounder.terms(rule) for rule in rules], size), np.arange(size) % 4 == 0)
    point = np.log([0.8, 0.3, 0.5, 1.1])
    assert loss(point, 1e-11)[1] == pytest.approx(approx_fprime(point, lambda x: loss(x, 1e-11)[0], 1e-5), abs=0.01)


def test_a_small_case_by_hand_with_its_reasons():
    graph = graph_of([("a", "b", "friend"), ("b", "c", "friend"), ("a", "c", "advice")], columns=LAYERED)
    result = pm.link_rules(graph, rules="3: advice implies friend; 1: friend(A,C) and friend(C,B) implies friend(A,B)")
    reason = "advice (75%); friend(A, C) and friend(C, B) with C = b (25%)"
    assert result.table.rows() == [("a", "c", 0.8, reason)]
    asked = pl.DataFrame({"source": ["c", "a", "a"], "target": ["a", "b", "a"]})
    rows = pm.link_rules(graph, rules=result["rules"]["text"], pairs=asked).table.drop("source", "target").rows()
    assert rows == [(0.8, reason), (1, "linked already"), (0, "they cannot be linked")]


@pytest.fixture(scope="module")
def planted():
    """Friends are those who give advice within an office. The layer noise and the attribute hat mean nothing."""
    random, rows = np.random.default_rng(0), []
    for a, b in combinations(range(60), 2):
        advises = random.random() < 0.3
        chances = {"advice": advises, "noise": 0.2, "friend": 0.9 if advises and a % 2 == b % 2 else 0.01}
        rows += [(a, b, layer) for layer, chance in chances.items() if random.random() < chance]
    nodes = {"node": range(60), "office": ["x", "y"] * 30, "hat": random.choice(["red", "blue"], 60)}
    return graph_of(rows, nodes, columns=LAYERED)


def test_the_planted_rule_is_proposed_and_finds_hidden_links(planted):
    result = pm.link_rules(planted, layer="friend", test_share=0.2)
    assert "advice" in result["rules"]["rule"][0]
    assert "same office" in result["rules"]["rule"][0]
    assert result.summary["average_precision"] > 0.45 > 10 * result.summary["chance_precision"]
    assert (
        pm.link_rules(planted, rules=result["rules"]["text"]).table.drop("reason").equals(result.table.drop("reason"))
    )


def test_given_weights_stay_and_the_others_are_learnt(planted):
    result = pm.link_rules(planted, rules="same office and advice implies friend; noise implies friend; 2: not friend")
    weights = dict(result["rules"].select("rule", "weight").rows())
    assert weights["not friend"] == 2
    assert weights["same office and advice implies friend"] > 20 * weights["noise implies friend"]


def test_a_test_hides_its_links_from_every_step(monkeypatch):
    graph, seen = from_networkx(nx.gnm_random_graph(60, 500, seed=1)), []
    quality, use = module._quality, Grounder.use

    def checked(found, hidden, count):
        assert len(seen) > 2
        assert not any(np.isin(hidden, facts.linked()).any() for facts in seen[1:])
        return quality(found, hidden, count)

    monkeypatch.setattr(Grounder, "use", lambda self, facts: (seen.append(facts), use(self, facts)))
    monkeypatch.setattr(module, "_quality", checked)
    assert pm.link_rules(graph, test_share=0.3).summary["auc"] == pytest.approx(0.5, abs=0.09)


def test_past_max_pairs_the_best_supported_are_inferred(planted):
    rules = "1: known friend(A, C) and known friend(C, B) implies friend(A, B)"
    few = pm.link_rules(planted, rules=rules, max_pairs=400)
    assert few.table.equals(pm.link_rules(planted, rules=rules).table)
    assert "were inferred" in few.notes[-1]


def test_two_mode_pairs_join_different_kinds():
    rows = [(f"u{user}", f"f{film}") for user in range(9) for film in range(9) if user % 2 == film % 2 and user != film]
    ids = sorted({end for row in rows for end in row})
    graph = graph_of(rows, {"node": ids, "kind": [name[0] for name in ids]})
    found = pm.link_rules(graph, k=9).table
    assert set(found.select("source", "target").rows()) == {(f"u{each}", f"f{each}") for each in range(9)}


def test_odd_names_stay_names_and_rules_can_come_from_a_file(tmp_path):
    rows = [("a", "b", 'it\'s; "x"'), ("b", "c", "and")]
    graph = graph_of(rows, {"node": list("abc"), "home town": ["'); --", "y", "y"]}, columns=LAYERED)
    path = tmp_path / "my.rules"
    path.write_text('1: "it\'s; ""x""" AND "home town"(a) = "\'); --" -> "and"\r\n', "utf-8-sig")
    result = pm.link_rules(graph, rules=str(path))
    assert result.table.drop("reason").rows() == [("a", "b", pytest.approx(1 / 3))]
    assert pm.link_rules(graph, rules=result["rules"]["text"]).table.equals(result.table)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("advice or noise implies friend", "expected 'and' or 'implies' at 'or'"),
        ("advice implies", "at its end"),
        ("-1: advice implies friend", "weight must lie"),
        ("advice implies same office", "must end in the name of the layer"),
        ("advise implies friend", "Did you mean 'advice'"),
        ("office implies friend", "Write same office"),
        ("similar office implies friend", "needs numbers"),
        ("advice(A, A) implies friend", "two different variables"),
        ("advice implies friend(X, Y)", "which the head does not use"),
        ("advice implies friend; friend implies noise", "One layer"),
        ("# nothing", "holds no rule"),
        ("missing.txt", "cannot be read"),
        ("not friend(C, D) and not friend(D, E) implies friend", "substitutions|narrows"),
    ],
)
def test_mistakes_are_named(planted, rules, message):
    with pytest.raises(pm.PlexmineError, match=message):
        pm.link_rules(planted, rules=rules)


def test_lazega_friendships(data):
    graph = pm.load(":memory:", edges=data / "lazega/Lazega-Law-Firm_multiplex.edges", directed=True)
    summary = pm.link_rules(graph, layer="friendship", test_share=0.2).summary
    assert summary["auc"] > 0.83
    assert summary["average_precision"] > 5 * summary["chance_precision"]


@pytest.mark.parametrize("body", ["same office", "same office and same interests"])
def test_the_pairs_put_forward_begin_the_list_of_all(demo, body):
    [rule] = read_rules(f"{body} implies work")
    graph = demo.pinned()
    facts = facts_of(graph, "work", directed=True, soft_links=False)
    with closing(Grounder(read_traits(graph, rule.body), facts)) as grounder:
        few, every = (grounder.supported(rule, most) for most in (200, 300**2))
    assert len(every) > 1000
    assert few.tolist() == every[:200].tolist()


def test_a_node_without_tags_is_neither_like_nor_unlike_another():
    graph = graph_of([(0, 1)], {"node": [0, 1, 2, 3], "skills": [["go", "sql"], None, ["sql", "ml", "c"], []]})
    pairs = pl.DataFrame({"source": [0, 1, 2, 0], "target": [2, 2, 3, 3]})
    for rule in ("same", "not same"):
        found = pm.link_rules(graph, rules=f"1: {rule} skills implies default", pairs=pairs)
        assert found.table["score"].to_list() == [0.25, 0, 0, 0]


def test_transitivity_is_not_proposed_at_the_cost_of_pairs():
    graph = from_networkx(nx.powerlaw_cluster_graph(120, 8, 0.8, seed=0))
    found = pm.link_rules(graph, max_pairs=6300)
    assert found.summary["candidates"] == 120 * 119 // 2 - graph.edges().height
