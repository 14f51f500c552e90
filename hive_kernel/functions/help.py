"""Help on a function, from its declaration."""

from __future__ import annotations

from hive_kernel.functions.kinds import Example, Function
from hive_kernel.functions.scope import Macro


def query_of(example: Example) -> str:
    return example.code if example.code.upper().startswith(("SELECT ", "WITH ")) else f"SELECT {example.code}"


def help_lines(function: Function | Macro, *, extended: bool) -> list[str]:
    """What DESCRIBE FUNCTION prints."""
    if isinstance(function, Macro):
        parameters = ", ".join(f"{name} {type_}" for name, type_ in function.parameters)
        return [f"{function.name}({parameters}) - A macro."]
    summary, *details = paragraphs_of(function)
    lines = [f"{function.usage} - {summary}" if summary else function.usage]
    if extended:
        lines += details
        if function.aliases:
            lines.append(f"Synonyms: {', '.join([function.name, *function.aliases])}")
        if example := function.example:
            lines += ["Example:", f"  > {query_of(example)};", *(f"  {row}" for row in example.prints.split("\n"))]
    return lines


def paragraphs_of(function: Function) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in function.description.split("\n\n")]
