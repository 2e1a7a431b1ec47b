"""How a rulebook's commands are typed: usages and examples. `NAME` stands for a character."""

from collections.abc import Mapping
from dataclasses import replace

from rules.books.book import Book, BookCommand, Taken, own_arguments
from rules.contract import Json

_PLACEHOLDERS = {"number": "N", "dice": "DICE", "key": "KEY", "target": "NAME", "targets": "NAME..."}
_EXAMPLES = {"number": "2", "dice": "1d6", "key": "hp", "target": "NAME", "targets": "NAME"}


def _typed(takes: tuple[Taken, ...], values: Mapping[str, str], optional: bool = False) -> list[str]:
    """In their places first, then the options."""
    words: list[str] = []
    for taken in sorted(takes, key=lambda one: one.option):
        value = values.get(taken.name)
        if value is None:
            continue
        word = taken.name if taken.kind == "flag" else value
        if taken.option and taken.kind != "flag":
            word = f"{taken.name}{' ' if taken.name == 'vs' else '='}{value}"
        words.append(
            f"{words.pop()}/{word}" if taken.slashed else f"[{word}]" if optional and not taken.required else word
        )
    return words


def usage(takes: tuple[Taken, ...], mods: bool) -> list[str]:
    values = {one.name: _PLACEHOLDERS.get(one.kind, "") for one in takes}
    values |= {one.name: one.name.upper() for one in takes if one.kind == "number" and not one.option}
    return [*_typed(takes, values, optional=True), *(["[+N]"] if mods else [])]


def needed(takes: tuple[Taken, ...]) -> list[str]:
    """Placeholders for what must be typed."""
    return _typed(
        takes,
        {
            one.name: _PLACEHOLDERS[one.kind].replace("N", "VALUE", one.kind == "number")
            for one in takes
            if one.required
        },
    )


def example(book: Book, command: BookCommand) -> list[str]:
    if command.example is not None:
        return command.example.split()
    values = {**_EXAMPLES, "key": next(iter(book.sheet), "hp")}
    return _typed(
        command.takes,
        {one.name: "8" if one.name == "vs" else values[one.kind] for one in command.takes if one.required},
    )


def as_typed(command: BookCommand, args: Mapping[str, Json]) -> list[str]:
    """A parsed command's arguments. `{id}` stands for a name."""
    values = {name: str(value) for name, value in own_arguments(args).items() if value is not False}
    if targets := args.get("targets") or list(filter(None, [args.get("target")])):
        values["targets" if "targets" in args else "target"] = " ".join(f"{{{who}}}" for who in targets)
    return [*_typed(command.takes, values), *typed_modifiers(args)]


def typed_modifiers(args: Mapping[str, Json]) -> list[str]:
    return [f"{one:+}" if isinstance(one, int) else one for one in args.get("mods", ())]


def answer_to(book: Book, name: str) -> str:
    return " ".join([name, *needed(book.commands[name].takes)])


def typed_again(book: Book, command: Mapping[str, Json]) -> str | None:
    """A parsed command of this rulebook, much as it was typed. `{id}` stands for a name."""
    name = command.get("do")
    contested = (
        next((one for one in book.commands.values() if one.opposed), None) if name in ("contest", "answer") else None
    )
    own = book.commands.get(str(name)) or contested
    if own and name == "contest" and not own.has("target"):
        own = replace(own, takes=(Taken("target", "target"), *own.takes))
    return " ".join([str(name), *as_typed(own, command)]) if own else None
