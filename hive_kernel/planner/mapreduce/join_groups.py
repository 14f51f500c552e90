"""Joins on one key, which Hive runs as one operator with several inputs."""

from __future__ import annotations

from dataclasses import dataclass, field

from hive_kernel.expressions.nodes import Expr
from hive_kernel.planner.mapreduce.nodes import only_narrows
from hive_kernel.planner.plan import Filter, Join, Plan, Project, Scan, Values
from hive_kernel.syntax.tree import JoinKind

_FROM_SUBQUERIES = (JoinKind.MARK, JoinKind.SINGLE)


@dataclass
class JoinGroup:
    inputs: list[Plan]
    keys: list[tuple[Expr, ...]]
    # The join that brings in each input after the first, and the earlier input whose keys it uses.
    links: list[tuple[Join, int]]
    # Conditions that stood between the joins, and follow them here.
    filters: list[Filter] = field(default_factory=list)

    @staticmethod
    def ending_with(node: Join) -> JoinGroup:
        left_keys, right_keys = tuple(key.left for key in node.keys), tuple(key.right for key in node.keys)
        below, between = node.left, []
        while isinstance(below, Filter) or (isinstance(below, Project) and only_narrows(below)):
            between += [below] if isinstance(below, Filter) else []
            below = below.input
        if isinstance(below, Join) and not any(
            join.of_subquery or join.kind in _FROM_SUBQUERIES for join in (node, below)
        ):
            group = JoinGroup.ending_with(below)
            for position, keys in enumerate(group.keys):
                if len(keys) == len(left_keys) and set(keys) == set(left_keys):
                    aligned = tuple(right_keys[left_keys.index(key)] for key in keys)
                    links = [*group.links, (node, position)]
                    return JoinGroup(
                        [*group.inputs, node.right], [*group.keys, aligned], links, group.filters + between
                    )
        return JoinGroup([node.left, node.right], [left_keys, right_keys], [(node, 0)])

    @property
    def node(self) -> Join:
        return self.links[-1][0]

    @property
    def is_inner(self) -> bool:
        return all(join.kind in (JoinKind.INNER, JoinKind.SEMI) for join, _ in self.links)

    @property
    def pads_left(self) -> bool:
        return any(join.kind in (JoinKind.RIGHT, JoinKind.FULL) for join, _ in self.links)

    @property
    def streamed(self) -> int:
        """The input whose rows a shuffle join's reducers do not buffer."""
        return next(iter(self.hinted("streamed")), len(self.inputs) - 1)

    def name(self, position: int) -> str:
        tables = [node.table.name for node in self.inputs[position].walk() if isinstance(node, Scan)]
        if len(tables) == 1 and not any(isinstance(node, Values) for node in self.inputs[position].walk()):
            return tables[0]
        return f"the result of {' and '.join(dict.fromkeys(tables))}" if tables else "the given rows"

    def streamable(self) -> list[int]:
        """The inputs that can be the big table of a map join: a mapper must see all of every other."""
        candidates, is_open = [0], True
        for position, (join, _) in enumerate(self.links, 1):
            if join.kind is JoinKind.FULL:
                candidates, is_open = [], False
            elif join.kind is JoinKind.RIGHT:
                candidates = [position] if is_open else []
            elif join.kind is JoinKind.INNER and is_open:
                candidates.append(position)
        return candidates

    def hinted(self, hint: str) -> list[int]:
        """The inputs that `map_join` or `streamed` names."""
        sides = [getattr(join.hints, hint) for join, _ in self.links]
        return [position for position, is_named in enumerate([sides[0][0], *(side[1] for side in sides)]) if is_named]

    def drops_null_keys(self, position: int) -> bool:
        """Whether this input's rows with a NULL key can be left out before the join."""
        first = self.links[0][0]
        own = self.links[position - 1][0] if position else first
        later = [join for join, _ in self.links[position:]]
        is_plain = not any(key.null_safe for key in own.keys) and own.kind in (JoinKind.INNER, JoinKind.SEMI)
        return is_plain and bool(own.keys) and all(join.kind not in (JoinKind.RIGHT, JoinKind.FULL) for join in later)
