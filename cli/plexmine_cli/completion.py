"""plexmine completion: a few lines for each shell, which hand the typed line back to `candidates`."""

import re
from typing import Annotated

import typer

from plexmine.errors import unknown
from plexmine.quoting import printable
from plexmine_cli.candidates import candidates, split_line

# Where nothing is offered, each shell completes file names.
_SCRIPTS = {
    "bash": """\
_plexmine() {
    local word
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("$word")
    done < <(plexmine completion bash --line="${COMP_LINE:0:COMP_POINT}" --word="$2" 2>/dev/null)
}
complete -o default -F _plexmine plexmine""",
    "zsh": """\
_plexmine() {
    local -a found
    found=(${(f)"$(plexmine completion zsh --line="${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)"})
    if (( $#found )); then _describe plexmine found; else compset -P 1 '--*='; _files; fi
}
compdef _plexmine plexmine""",
    "fish": """\
function __plexmine_candidates
    set -l found (plexmine completion fish --line=(commandline -cp | string collect) 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        set -l parts (string match -r -- '^(--[^=]*=|)(.*)' (commandline -ct))
        printf '%s\\n' "$parts[2]"(__fish_complete_path "$parts[3]")
    end
end
complete -c plexmine -f -a '(__plexmine_candidates)'""",
}

Shell = Annotated[str, typer.Argument(metavar="|".join(_SCRIPTS), help="The shell.")]
FromShell = Annotated[str | None, typer.Option(hidden=True)]


def command(shell: Shell, line: FromShell = None, word: FromShell = None) -> None:
    """Print the script that lets Tab complete commands, options, layers and attributes.

    \b
    Add one line to the shell's start-up file:
      ~/.bashrc                    eval "$(plexmine completion bash)"
      ~/.zshrc, after compinit     eval "$(plexmine completion zsh)"
      ~/.config/fish/config.fish   plexmine completion fish | source
    """
    if shell not in _SCRIPTS:
        raise unknown("shell", shell, _SCRIPTS)
    if line is None:
        print(_SCRIPTS[shell])
        return
    words, open_quote = split_line(line)
    for text, meaning in candidates(words).items():
        if printable(text) != text:
            continue
        if shell == "bash":
            # bash replaces only `word`, which starts after a quote, = or :, and it inserts what it is given unquoted.
            replaced = word or "" if open_quote else re.sub(r"\\(.)", r"\1", word or "")
            print(_escaped(text[len(words[-1]) - len(replaced) :], open_quote))
        elif shell == "zsh":
            print(re.sub(r"([\\:])", r"\\\1", text) + (f":{meaning}" if meaning else ""))
        else:
            print(f"{text}\t{meaning}")


def _escaped(text: str, open_quote: str) -> str:
    if open_quote == "'":
        return text.replace("'", "'\\''")
    if open_quote:
        return re.sub(r'([\\"$`])', r"\\\1", text).replace("!", "\"'!'\"")
    return re.sub(r"([^\w,./+-])", r"\\\1", text)
