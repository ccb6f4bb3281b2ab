"""XML as arrays, against ElementTree, in all the ways that the same document can be written."""

import io
import random
from xml.etree import ElementTree

import numpy as np
import pytest

from plexmine.formats.xml_elements import Elements

BITS = [
    "x",
    "é",
    "𝄞",
    " ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    ">",
    "=",
    "/",
    "!",
    "?",
    "&amp;",
    "&lt;",
    "&#10;",
    "&#x41;",
    "&apos;",
]
IN_TEXT = [*BITS, '"', "'", "<!-- <a k='> -->", '<?go <b> "?>', "<![CDATA[<a>&amp;'\"<!--]]>", "&amp;lt;"]


def written(draw, tag, depth=0):
    def some(bits):
        return "".join(draw.choices(bits, k=draw.choice([0, 1, 4])))

    start = f"<{tag}"
    for name in draw.sample(["k", "kk", "id"], draw.randint(0, 3)):
        quote, other = draw.sample("\"'", 2)
        space, equals = draw.choice([" ", "\n\t"]), draw.choice(["=", " = "])
        start += f"{space}{name}{equals}{quote}{some([*BITS, other])}{quote}"
    start += draw.choice(["", " "])
    if depth and draw.random() < 0.3:
        return f"{start}/>"
    tags = draw.choices(["a", "ab", "é"], k=draw.randint(0, 3 - depth))
    children = "".join(written(draw, each, depth + 1) + some(IN_TEXT) for each in tags)
    return f"{start}>{some(IN_TEXT)}{children}</{tag}{draw.choice(['', ' '])}>"


@pytest.mark.parametrize("prolog", ["", "<?xml version='1.0'?><!DOCTYPE gexf [<!-- <a> ' -->]>\n"])
def test_tags_parents_attributes_and_text_are_those_of_element_tree(prolog):
    draw = random.Random(prolog)
    for _ in range(100):
        document = (prolog + written(draw, "gexf") + draw.choice(["", "\n<!-- <end> -->"])).encode()
        expected = list(ElementTree.fromstring(document).iter())
        xml, numbers = Elements(io.BytesIO(document), None, "GEXF"), np.arange(len(expected))
        parents = {child: number for number, each in enumerate(expected) for child in each}
        assert xml.parent.tolist() == [parents.get(each, 0) for each in expected]
        assert xml.named("a", "é").tolist() == [number for number in numbers if expected[number].tag in ("a", "é")]
        assert xml.text(numbers).to_list() == [each.text or "" for each in expected]
        for name in ("k", "id"):
            assert xml.attribute(numbers, name).to_list() == [each.get(name) for each in expected]
