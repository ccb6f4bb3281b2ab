"""Text files as people save and type them."""

import csv
import gzip
import io
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plexmine as pm
from plexmine import PlexmineError
from plexmine.formats.tables.lines import LONGEST_LINE
from plexmine.formats.text import read_text

CLEAN = "source,target,weight\nAnn,Zoë,1.5\nBob,Zoë,2\nAnn,Bob,0.25\n"
ROWS = [("Ann", "Bob", 0.25), ("Ann", "Zoë", 1.5), ("Bob", "Zoë", 2.0)]
BODY = CLEAN.partition("\n")[2]
PLAIN_ROWS = "source,target,weight\n" + "".join(f"{n},{n + 1},1\n" for n in range(2000, 32_000))

SAVED = {
    "clean": CLEAN,
    "capitals": "Source,TARGET, Weight \n" + BODY,
    "other order": "weight,to,from\n1.5,Zoë,Ann\n2,Zoë,Bob\n0.25,Bob,Ann\n",
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2).rstrip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": "source,target,weight\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": "source,target,weight,\n" + BODY,
    "sep=": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Who writes to whom, 2024\n\n" + CLEAN,
    "padded title": "Survey,,\nExported 2024-01-31,,\n,,\n" + CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'source,target,weight\nAnn,Zoë,"1,5"\nBob,Zoë,2\nAnn,Bob,"0,25"\n',
    "pipes": CLEAN.replace(",", "|"),
    "runs of spaces": "  source  target weight\nAnn Zoë \t 1.5\n Bob    Zoë 2  \nAnn Bob 0.25\n",
    "spaces around values": CLEAN.replace(",", " ,\xa0 "),
    "all quoted": "".join('"' + line.replace(",", '",  "') + '"\n' for line in CLEAN.splitlines()),
    "single quotes": "".join("'" + line.replace(",", "','") + "'\n" for line in CLEAN.splitlines()),
    "decomposed accent": CLEAN.replace("ë", "e\u0308", 1),
    "comments": "# made by hand\n% twice\n#version 2\n" + CLEAN + "# the end\n",
    "header in a comment": "# source target weight\n" + BODY.replace(",", " "),
    "no header": BODY,
    "header again": CLEAN.replace("Ann,Bob", "source,target,weight\nAnn,Bob"),
    "pandas index": ",source,target,weight\n0,Ann,Zoë,1.5\n1,Bob,Zoë,2\n2,Ann,Bob,0.25\n",
    "R row names": '"source" "target" "weight"\n"1" "Ann" "Zoë" 1.5\n"2" "Bob" "Zoë" 2\n"3" "Ann" "Bob" 0.25\n',
}


def triples(graph):
    return sorted(graph.edges().select("source", "target", "weight").rows())


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_it_is_saved_is_the_clean_one(load, way):
    graph = load(SAVED[way])
    assert triples(graph) == ROWS
    assert graph.contents.edge_attributes == {}
    assert graph.load_report["edges"].read == 3


@pytest.mark.parametrize("before", ["source,target,weight\n", PLAIN_ROWS], ids=["first", "late"])
def test_ids_that_look_alike_stay_distinct_and_unchanged(load, before):
    ids = ["007", "7", "1e3", "1000", "1.10", "1.1", "NA", "null", "T", "C#", "#x", "%y", "1" * 20, "-1", "'s"]
    graph = load(before + "".join(f"{each},hub,0.4\n" for each in ids))
    assert [row for row in triples(graph) if row[1] == "hub"] == [(each, "hub", 0.4) for each in sorted(ids)]


def test_an_accent_far_below_the_first_block_settles_the_encoding(load):
    graph = load(("source,target\n" + ("a" * 500 + ",b\n") * 9000 + "José,b\n").encode("cp1252"))
    assert "José" in graph.node_ids


def test_a_quote_far_below_the_sample_is_still_understood(load):
    assert "a,b" in load(PLAIN_ROWS + '"a,b",c,1\n').node_ids
    assert '"Weird Al" Y' in load(PLAIN_ROWS.replace(",", "\t") + '"Weird Al" Y\tc\t1\n').node_ids


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("ann,bob\nbob,cy\n", 2),
        ("1 2\n3 4\n", 2),
        ("#python,#java\n#java,#go\n", 2),
        ("%C3%85land\tSweden\nSweden\tNorway\n", 2),
        ("a,b\nb,c\n", 2),
        ("u,v\nv,w\n", 2),
        ("userID,friendID\n1,2\n", 1),
        ("u,v\nann,bob\n", 1),
        ("Smith, J\tDoe, A\nDoe, A\tRoe, B\n", 2),
    ],
)
def test_the_first_row_is_kept_unless_it_is_a_header(load, text, pairs):
    assert load(text).edges().height == pairs


def test_a_first_row_that_may_be_either_is_asked_about(load):
    text = "ann,bob\ncy,dan\n"
    with pytest.raises(PlexmineError, match=r"header or data.*--no-header"):
        load(text)
    assert [load(text, header=header).edges().height for header in (False, True)] == [2, 1]


def test_options_overrule_what_is_found(load):
    graph = load("Łódź~Köln\n".encode("iso8859-2"), separator="~", encoding="iso8859-2", header=False)
    assert graph.edges().row(0)[:2] == ("Łódź", "Köln")
    assert load('source,target\n"a,b\n', quote="none").edges().row(0)[:2] == ('"a', "b")


def test_short_rows_are_bad_unless_padded(load):
    text = 'node\tage\tnote\na\t1\t"x\ny"\n\nb\t2\n# the end\n'
    with pytest.raises(PlexmineError, match=r"line 5: .* has 2 cells.*pad_short_rows"):
        load(nodes=text)
    assert load(nodes=text, pad_short_rows=True).nodes().rows() == [("a", 1, "x\ny"), ("b", 2, None)]
    with pytest.raises(PlexmineError, match="line 7: the node 'a' already"):
        load(nodes=text + "a\n", pad_short_rows=True)


def test_a_list_of_names_is_one_column(load):
    assert load(nodes="name\nAnn Lee\n\nBob Roe\n").node_ids.to_list() == ["Ann Lee", "Bob Roe"]


def test_text_guarded_for_spreadsheets_comes_back(load):
    graph = load("source,target,'=note\n'=cmd(),'@alice,'+x\n''=a,'s-Hertogenbosch,'-y\n")
    assert sorted(graph.edges().select("source", "target", "=note").rows()) == [
        ("'=a", "'s-Hertogenbosch", "-y"),
        ("=cmd()", "@alice", "+x"),
    ]


cells = st.text(st.sampled_from('ab7 ,;|"\n#é'), min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_is_read(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("source", "target"), *rows])
    path = tmp_path_factory.mktemp("written") / "edges.csv"
    path.write_bytes(unicodedata.normalize("NFD", text.getvalue()).encode())
    assert sorted(pm.load(":memory:", edges=path, directed=True).edges().select("source", "target").rows()) == sorted(
        rows
    )


def test_a_glob_is_one_table_whose_files_may_differ_in_form(load, write, tmp_path):
    write("source,target,weight\nAnn,Zoë,1.5\n", "part1.csv")
    write("Weight;Source;Target\n2;Bob;Zoë\n\n0.25;Ann;Bob\n", "part2.csv")
    assert triples(load(str(tmp_path / "part*.csv"))) == ROWS
    write("source,target,weight\n,,\na,b,1\nc,d,x\n", "part3.csv")
    with pytest.raises(PlexmineError, match=r"part3\.csv, line 4: the weight 'x'"):
        load(str(tmp_path / "part*.csv"))
    write("source,target\na,b\n", "part3.csv")
    with pytest.raises(PlexmineError, match="different columns"):
        load(str(tmp_path / "part*.csv"))


def test_standard_input(tmp_path):
    command = [sys.executable, "-m", "plexmine_cli", "load", tmp_path / "g.duckdb", "--edges", "-"]
    subprocess.run(command, input=gzip.compress(CLEAN.encode()), check=True, capture_output=True)
    assert triples(pm.open(tmp_path / "g.duckdb")) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no rows"),
        ("# nothing\n", "has no rows"),
        ("source,target\n", "gives no edges"),
        ("source\na\n", "no two columns"),
        (bytes(range(256)), "text"),
        (gzip.compress(PLAIN_ROWS.encode())[:5000], "cannot be read"),
        ("source,target\n" + "a" * (LONGEST_LINE + 10) + ",b\n", "4,000,000 bytes"),
        ('source,target\na,"b\nc,d\ne,f\n', "line 2: .* stray quote"),
    ],
    ids=["empty", "comment", "header", "one column", "binary", "cut gzip", "long line", "open quote"],
)
def test_what_gives_no_table_is_refused(load, content, message):
    with pytest.raises(PlexmineError, match=message):
        load(content, skip_bad_rows=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["Zoë €", "é", "™,7", "½,°", "’,’"])
def test_read_text(write, encoding, text):
    assert read_text(write(gzip.compress(f"{text}\r\nb".encode(encoding)))) == f"{text}\nb"


@given(st.text(st.characters(min_codepoint=32, exclude_categories=["Cs"], exclude_characters="\ufeff"), min_size=1))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(text.encode())
    assert read_text(path) == text


def test_windows_text_that_is_utf_8_by_chance_is_read(load):
    assert load("source,target\nCAFÉ’S,Gruß…\nZoë,Zoë\n".encode("cp1252")).node_ids.to_list() == [
        "CAFÉ’S",
        "Gruß…",
        "Zoë",
    ]


def test_a_query_over_a_file_in_another_encoding_names_the_file_and_the_cause(load, write):
    path = write("source,target\nJosé,b\n".encode("cp1252"))
    with pytest.raises(pm.PlexmineError, match=rf"{path.name}.*not utf-8"):
        load(f"SELECT * FROM '{path}'")


def test_a_third_column_that_may_hold_years_or_weights_is_asked_about(load):
    with pytest.raises(pm.PlexmineError, match=r"from 1200 to 2050\. Are those years or weights"):
        load("1 2 1200\n2 3 2050\n")
    assert load("1 2 1200\n2 3 2050\n", weight=3).edges()["weight"].to_list() == [1200, 2050]
    assert load("1 2 1994\n2 3 2020\n").edges()["time"].dt.year().to_list() == [1994, 2020]
