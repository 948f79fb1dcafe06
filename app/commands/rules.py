"""`wildsuit rules`: the rules in force, in plain words or as a rules file."""

import argparse
import shutil
import textwrap

from .options import add_game_arguments, rules_from

_WIDEST = 88


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--toml", nargs="?", const=True, metavar="FILE", help="save or print them, for --rules"
    )
    add_game_arguments(parser, deals=False)


def run(args: argparse.Namespace) -> None:
    from wildsuit.envs.files.outputs import Output, require_outputs
    from wildsuit.envs.files.rules_file import as_toml
    from wildsuit.envs.rules.changes import with_changes
    from wildsuit.envs.rules.explain import explain_rules
    from wildsuit.envs.utils.messages import printable

    rules = rules_from(args)
    if args.toml is True:
        print(as_toml(rules), end="")
        return
    if args.toml is not None:
        saved = as_toml(rules).encode()
        # A file that says anything else has been written or edited by the user.
        unedited = Output("a copy of these rules", lambda present: present == saved)
        require_outputs({"--toml": (args.toml, unedited)}, filter(None, [args.rules]))
        unedited.write(args.toml, saved)
        print(printable(f"Wrote {args.toml}"))
        return
    print(f"{with_changes(rules)}, {rules.players} players")
    width = max(20, min(shutil.get_terminal_size().columns, _WIDEST))
    for heading, text in explain_rules(rules):
        print(f"\n{heading}")
        print(textwrap.fill(text, width, initial_indent="  ", subsequent_indent="  "))
