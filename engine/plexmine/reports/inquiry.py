"""Putting each section's questions to a network."""

from collections.abc import Iterator

from plexmine.core.notes import collecting
from plexmine.core.progress import Progress
from plexmine.errors import PlexmineError
from plexmine.reports.findings import Finding, Question, Section
from plexmine.reports.sections import centrality, communities, descriptions, layers, overview, time, votes
from plexmine.reports.study import Study

SECTIONS = [module.SECTION for module in (overview, layers, communities, descriptions, centrality, votes, time)]


def inquire(study: Study) -> Iterator[tuple[Section, Finding]]:
    """The answers to the questions that apply. One that fails says why, and the others go on."""
    asked = [
        (each, *question) for each in SECTIONS if each.name in study.sections for question in each.questions.items()
    ]
    with Progress("Report", len(asked)) as progress:
        for section, subject, question in asked:
            if finding := _answer(study, subject, question):
                yield section, finding
            progress.advance()


def _answer(study: Study, subject: str, question: Question) -> Finding | None:
    try:
        with collecting():  # each result has its own notes
            return question(study)
    except Exception as error:
        return Finding("failed", f"Could not examine {subject}.", reason(study, error))


def reason(study: Study, error: Exception) -> str:
    """The error's message, without the folder of the database."""
    text = str(error) if isinstance(error, PlexmineError) else f"{type(error).__name__}: {error}".removesuffix(": ")
    database = study.graph.network.database
    if database.path:
        for spelling in (str(database.path), database.name):
            text = text.replace(spelling, database.path.name)
    return text
