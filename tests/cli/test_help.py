import re

import pytest

from plexmine_cli import commands


def sections(help):
    return dict(re.findall(r"^(\w+):\n((?:(?:  .*)?\n)+)", help, re.MULTILINE))


def test_a_command_shows_an_example_and_groups_its_options(cli):
    shown = sections(cli("pagerank", "--help").stdout)
    assert list(shown) == ["Example", "Arguments", "Options", "View", "Output"]
    assert "plexmine pagerank demo.duckdb" in shown["Example"]
    assert ("--damping" in shown["Options"], "--since" in shown["View"], "--save" in shown["Output"]) == (True,) * 3
    assert cli("help", "pagerank").stdout == cli("pagerank", "--help").stdout


def test_an_option_that_is_only_named_like_the_views_is_the_commands_own(cli):
    shown = sections(cli("drop", "--help").stdout)
    assert "--layers" in shown["Options"]
    assert "View" not in shown


@pytest.mark.parametrize("topic", list(commands.TOPICS))
def test_a_topic_shows_its_commands_with_their_examples(cli, topic):
    shown = cli("help", topic).stdout
    assert re.findall(r"^(\S+):$", shown, re.MULTILINE) == list(commands.summaries(topic))
    assert all(f"plexmine {name} " in shown for name in commands.summaries(topic))
    assert f"({topic}):" in cli("help").stdout


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("page-rank|FILE", "Did you mean 'pagerank'?"),
        ("multiplex", "plexmine help multiplex"),
        ("help|multplex", "Did you mean 'multiplex'?"),
        ("completion|bsh", "Did you mean 'bash'?"),
        ("comodo|FILE|--min_size|3", "Did you mean '--min-size'?"),
        ("comodo|FILE|-k|3", "two dashes"),
        ("comodo|FILE|--k", "requires an argument"),
        ("degree", "Missing argument 'FILE'"),
        ("degree|FILE|--format|cvs", "Did you mean 'csv'?"),
        ("degree|FILE|--mode|ouut", "Did you mean 'out'?"),
        ("degree|FILE|--layers|wrok", "Did you mean 'work'?"),
        ("degree|FILE|--node-filter|ofice = 'Berlin'", "Did you mean 'office'?"),
        ("degree|FILE|--node-filter|nodes.ofice = 'Berlin'", "Did you mean 'office'?"),
        ("degree|FILE|--node-filter|office = Berlin", "single quotes"),
        ("degree|FILE|--edge-filter|wieght > 1", "Did you mean 'weight'?"),
        ("sql|FILE|FROM pagernk()", "Did you mean 'pagerank'?"),
        ("sql|FILE|FROM pagernk", "Did you mean the analysis pagerank()?"),
        ("sql|FILE|FROM degree(layers := ['wrok'])", "Did you mean 'work'?"),
        ("sql|FILE|SELECT ofice FROM nodes", "Did you mean 'office'?"),
        ("sql|FILE|SELECT n.ofice FROM nodes AS n", "Did you mean 'office'?"),
        ("sql|FILE|SELECT d.degre FROM degree() AS d", "Did you mean 'degree'?"),
        ("sql|FILE|FROM nodse", 'Did you mean "nodes"?'),
    ],
)
def test_a_misspelt_name_gets_one_line_with_the_mend(cli, pristine_demo, arguments, hint):
    outcome = cli(*(pristine_demo if each == "FILE" else each for each in arguments.split("|")))
    assert (outcome.status, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1)
    assert hint in outcome.stderr


def test_a_name_in_a_message_cannot_steer_the_terminal(cli, tmp_path):
    cli("load", tmp_path / "a.duckdb", "--edges", "SELECT 1 AS source, 2 AS target, 'a\x1b[2Jb' AS layer")
    assert "a\\x1b[2Jb" in cli("degree", tmp_path / "a.duckdb", "--layers", "x").stderr
