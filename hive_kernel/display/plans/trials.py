"""What to show when other settings or a cure are tried on one plan, or on two that are compared."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from hive_kernel.commands.explain import Explanation
from hive_kernel.display.markup import shortened
from hive_kernel.display.plans.page import Side, Trial, as_script, as_statements

_LONGEST_CAPTION = 220


class Trials:
    def __init__(self, explanation: Explanation) -> None:
        self._asked = [*filter(None, [explanation.compared_with]), explanation]
        self.is_counted = any(map(_is_counted, self._asked))
        self._untouched = cache(self._recounted)

    def as_asked(self) -> list[Side]:
        return _compared(*self._asked) if len(self._asked) > 1 else [Side(self._asked[0], tried=Trial())]

    def sides(self, trial: Trial, is_counted: bool) -> list[Side]:
        """One plan goes beside itself as the trial changes it. Two that are compared both take its settings."""
        settings, statement = trial
        if len(self._asked) > 1:
            return _compared(*(_again(each, settings, is_counted) for each in self._asked))
        before = self._untouched(is_counted)
        if not (settings or statement) or before.question is None:
            return [Side(before, tried=Trial())]
        was = as_statements({name: before.question.settings.get(name) for name in settings})
        after = before.question.what_if(settings, statement=statement)
        return [Side(before, "Before", was, Trial()), Side(after, "After", as_script(settings, statement), trial)]

    def _recounted(self, is_counted: bool) -> Explanation:
        return _again(self._asked[0], {}, is_counted)


def _is_counted(explanation: Explanation) -> bool:
    return bool(explanation.question and "ANALYZE" in explanation.question.explain.options)


def _again(explanation: Explanation, settings: Mapping[str, str], is_counted: bool) -> Explanation:
    if explanation.question is None or (not settings and is_counted == _is_counted(explanation)):
        return explanation
    return explanation.question.what_if(settings, analyzed=is_counted)


def _compared(first: Explanation, second: Explanation) -> list[Side]:
    """Each is captioned with what the other does not share: its settings, its statement, or both."""
    captions = ["", ""]
    if first.question and second.question:
        questions = (first.question, second.question)
        names = dict.fromkeys(name for each in questions for name in each.settings.changed)
        differing = [name for name in names if len({each.settings.get(name) for each in questions}) > 1]
        texts = [" ".join(each.explain.text.split()) for each in questions]
        for at, question in enumerate(questions):
            settings = as_statements({name: question.settings.get(name) for name in differing})
            text = shortened(texts[at], _LONGEST_CAPTION) if texts[0] != texts[1] else ""
            captions[at] = f"{settings} {text}".strip()
    return [Side(first, "First", captions[0]), Side(second, "Second", captions[1])]
