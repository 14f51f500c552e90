"""A document's trees of operators. This is where the names that Hive prints become kinds of operator."""

from __future__ import annotations

from typing import Any

from hive_kernel.planner.logical.join_strategy import JoinStrategy
from hive_kernel.planner.stages.operators import Attributes, GroupByMode, Operator, OperatorKind
from hive_kernel.remote.plans import document as doc

_KINDS = {kind.value: kind for kind in OperatorKind}
_GROUP_BY_MODES = {mode.value: mode for mode in GroupByMode}
_LINKS = (doc.CHILDREN, doc.IDENTITY, "OutputOperators:", "outputOperator:")


class Trees:
    """A stage's operators. What follows a union or lateral view is printed for each branch, with one id."""

    def __init__(self) -> None:
        self._finished: dict[str, Operator] = {}

    def roots(self, trees: Any, depth: int = doc.MAX_DEPTH) -> list[Operator]:
        if not depth:
            raise doc.too_deep()
        return list(dict.fromkeys(self._operator(tree, depth) for tree in doc.listed(trees)))

    def _operator(self, tree: Any, depth: int) -> Operator:
        name, body = doc.labelled(tree, "operators")
        identity = str(body.get(doc.IDENTITY, ""))
        if identity in self._finished:
            return self._finished[identity]
        attributes: Attributes = {label: value for label, value in body.items() if label not in _LINKS}
        operator = _operator(name, attributes, self.roots(body.get(doc.CHILDREN) or [], depth - 1))
        if identity:
            self._finished[identity] = operator
        return operator


def _operator(name: str, attributes: Attributes, children: list[Operator]) -> Operator:
    kind = _KINDS.get(name, OperatorKind.OTHER)
    operator = Operator(kind, describe=lambda: attributes, children=children, label=name)
    if kind is OperatorKind.GROUP_BY:
        operator.mode = _GROUP_BY_MODES.get(str(attributes.get("mode:")))
    elif kind in (OperatorKind.JOIN, OperatorKind.MERGE_JOIN):
        operator.strategy = JoinStrategy.SKEW if "handleSkewJoin:" in attributes else JoinStrategy.SHUFFLE
    elif kind is OperatorKind.MAP_JOIN:
        operator.strategy = JoinStrategy.BUCKET_MAP if "BucketMapJoin:" in attributes else JoinStrategy.MAP
    elif kind is OperatorKind.SORT_MERGE_JOIN:
        operator.strategy = JoinStrategy.SORT_MERGE
    return operator
