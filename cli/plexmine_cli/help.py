"""plexmine help"""

from typing import Annotated

import typer

from plexmine.errors import unknown
from plexmine.examples import PRECONDITION, example_of
from plexmine_cli import commands

Subject = Annotated[
    str | None, typer.Argument(metavar="[NAME]", help=f"A command, or a topic: {', '.join(commands.TOPICS)}.")
]


def command(context: typer.Context, subject: Subject = None) -> None:
    """Show the commands of a topic with their examples, or one command's options."""
    root = context.find_root()
    if subject is None:
        print(root.get_help())
    elif subject in commands.TOPICS:
        formatter = root.make_formatter()
        formatter.write_text(f"{commands.TOPICS[subject]}. {PRECONDITION}")
        for name, summary in commands.summaries(subject).items():
            with formatter.section(name):
                formatter.write_text(summary)
                with formatter.indentation():
                    commands.write_example(formatter, example_of(name))
        print(formatter.getvalue(), end="")
    elif subject.replace("_", "-") in commands.names():
        commands.build(subject.replace("_", "-")).make_context(subject, ["--help"], root)
    else:
        topics = f"The topics are: {', '.join(commands.TOPICS)}."
        raise unknown("topic or command", subject, [*commands.TOPICS, *commands.names()], instead=topics)
