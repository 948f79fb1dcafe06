"""`wildsuit rules`: the rules in force, in plain words or as a rules file."""

import argparse
import shutil
import textwrap

from .options import add_game_arguments, rules_from

_WIDEST = 88


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--toml", action="store_true", help="print them as a file for --rules")
    add_game_arguments(parser, deals=False)


def run(args: argparse.Namespace) -> None:
    from wildsuit.envs.files.rules_file import as_toml
    from wildsuit.envs.rules import make_rules
    from wildsuit.envs.rules.explain import explain_rules

    rules = rules_from(args)
    if args.toml:
        print(as_toml(rules), end="")
        return
    changed = rules.differences(make_rules(rules.game))
    print(rules.game + (f", with changes to {', '.join(changed)}" if changed else ""))
    width = max(20, min(shutil.get_terminal_size().columns, _WIDEST))
    for heading, text in explain_rules(rules):
        print(f"\n{heading}")
        print(textwrap.fill(text, width, initial_indent="  ", subsequent_indent="  "))
