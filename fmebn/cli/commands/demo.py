"""Run a bundled example, or copy its files out.

examples:
  fmebn demo
  fmebn demo harbour --copy my-harbour
"""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="uav", metavar="NAME", help="the example (default: uav)")
    parser.add_argument("--copy", metavar="DIR", help="write the example's files into this directory")
    parser.add_argument("--list", action="store_true", help="list the examples")


def run(options: argparse.Namespace) -> int:
    from fmebn.bundled import example, examples

    if options.list:
        print("\n".join(f"{name:14}{each.title}" for name, each in examples().items()))
        return 0
    chosen = example(options.name)
    if options.copy:
        print("\n".join(map(str, chosen.copy_to(options.copy))))
        return 0
    print(chosen.title, end="\n\n")
    if not chosen.commands:
        from fmebn.knowledge_base import load

        answers = load(*chosen.sources).query(chosen.queries)
        print(answers, end="\n\n")
        print("\n".join(f"{name}: {each.best} {each[each.best]:.4f}" for name, each in answers.items()))
    for number, words in enumerate(chosen.commands):
        print(end="\n" if number else "")
        command = options.parser.parse_args(
            [str(chosen.folder / w) if (chosen.folder / w).is_file() else w for w in words]
        )
        if status := command.run(command):
            return int(status)
    return 0
